package io.evenkeel.doctor;

import static io.evenkeel.doctor.FakeLog.MB;
import static org.assertj.core.api.Assertions.assertThat;

import io.evenkeel.doctor.change.Change;
import io.evenkeel.doctor.change.QueryChange;
import io.evenkeel.doctor.report.Wording;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

class ChangeTest {
  private final FakeLog before = FakeLog.skewed(20 * MB, 200 * MB);
  private final FakeLog after = new FakeLog(59, 20 * MB, 5 * MB);

  @Test
  void aSplitShowsInTimesSpreadAndPlan() throws IOException {
    after.pieces = 10;
    after.description = "the job has been edited";
    Change change = Change.between(before.diagnose(), after.diagnose());
    QueryChange query = change.queries().get(0);

    assertThat(change.verdict())
        .isEqualTo(
            "12.3 s before, 4.5 s after. Row counts are equal. Findings: 1 before, 0 after.");
    assertThat(Wording.planChange(query))
        .isEqualTo(
            "Plan: -1 SortMergeJoin, +2 AQEShuffleRead skewed, +1 SortMergeJoin(skew=true).");
    assertThat(Wording.stages(query).rows())
        .contains(
            List.of("before", "2 (join)", "10.3 s", "50", "1.3 s", "10.3 s", "8.2x"),
            List.of("after", "2 (join)", "2.5 s", "59", "1.3 s", "1.3 s", "1x"));
  }

  @Test
  void oneRowMoreIsADifference() throws IOException {
    after.tasks.get(0).extraRows = 5;

    assertThat(Change.between(before.diagnose(), after.diagnose()).verdict())
        .contains("Row counts DIFFER");
  }

  @Test
  void anUnfinishedRunProvesNothing() throws IOException {
    after.tasks.get(0).endReason = "";

    assertThat(Change.between(before.diagnose(), after.diagnose()).verdict())
        .contains("not every query has succeeded", "Not all row counts are known");
  }
}

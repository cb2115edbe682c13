package io.evenkeel.core.plan;

import static org.assertj.core.api.Assertions.assertThat;

import io.evenkeel.core.decision.Reason;
import io.evenkeel.core.join.JoinOutput;
import io.evenkeel.core.plan.Source.Slice;
import io.evenkeel.core.statistics.KeyPrint;
import io.evenkeel.core.statistics.MapSummary;
import io.evenkeel.core.statistics.StatisticsMerger;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StagePlannerTest {
  private static final int PARTITIONS = 200;
  private static final int HOT = 7;
  private static final long HOT_KEY = KeyPrint.of(HOT, -1);
  private static final PlannerLimits LIMITS = new PlannerLimits(32, 50_000, 10_000);
  private static final List<PartitionRange> COALESCED =
      List.of(new PartitionRange(0, 100), new PartitionRange(100, PARTITIONS));

  /** A side whose map tasks each write so many rows to every partition, and of the hot key. */
  private static JoinInput side(int mappers, long blockRows, long hotRows, int rowBytes) {
    long[] rows = new long[PARTITIONS + 1];
    Arrays.fill(rows, 0, PARTITIONS, blockRows);
    rows[HOT] += hotRows;
    long[] bytes = Arrays.stream(rows).map(count -> count * rowBytes).toArray();
    StatisticsMerger merger = new StatisticsMerger(mappers, PARTITIONS + 1);
    for (int mapper = 0; mapper < mappers; mapper++) {
      merger.add(new MapSummary(mapper, rows, bytes, new long[] {HOT_KEY}, new long[] {hotRows}));
    }
    return new JoinInput.Shuffled(merger.snapshot(), 42, true);
  }

  private static JoinInput side(long blockRows, long hotRows) {
    return side(32, blockRows, hotRows, 40);
  }

  private static JoinLayout plan(
      JoinOutput output, JoinInput left, JoinInput right, long partners, PlannerLimits limits) {
    JoinNode join =
        new JoinNode(output, Residual.NONE, left, right, Optional.empty(), JoinHints.NONE);
    StagePlanner planner =
        new StagePlanner(
            join,
            PARTITIONS,
            limits,
            requests -> requests.stream().map(request -> Map.of(HOT_KEY, partners)).toList());
    return planner.layOut(planner.refine(COALESCED)).get(join);
  }

  private static long distinct(JoinLayout layout, boolean left) {
    return layout.tasks().stream()
        .map(task -> left ? task.left() : task.right())
        .filter(source -> source instanceof Slice slice && slice.contains(HOT))
        .distinct()
        .count();
  }

  @ParameterizedTest
  @CsvSource({"25, 25", "40, 80", "100, 100"})
  void aSecondWaveThatIsMostlyEmptyIsFilled(int ranges, int expected) {
    JoinNode join =
        new JoinNode(
            JoinOutput.INNER,
            Residual.NONE,
            side(2000, 0),
            side(200, 0),
            Optional.empty(),
            JoinHints.NONE);
    int width = PARTITIONS / ranges;
    List<PartitionRange> coalesced =
        IntStream.range(0, ranges)
            .mapToObj(i -> new PartitionRange(i * width, (i + 1) * width))
            .toList();

    assertThat(
            new StagePlanner(join, PARTITIONS, LIMITS, requests -> List.of())
                .fillSecondWave(coalesced))
        .hasSize(expected);
  }

  @Test
  void anEvenJoinKeepsSparksRanges() {
    JoinLayout layout = plan(JoinOutput.INNER, side(2500, 0), side(500, 0), 1, LIMITS);
    assertThat(layout.tasks()).hasSize(COALESCED.size());
    assertThat(layout.reason()).isEqualTo(Reason.HASH_JOIN);
  }

  @Test
  void aSmallJoinIsNotSplitHoweverSkewed() {
    assertThat(plan(JoinOutput.INNER, side(0, 300), side(1, 0), 1, LIMITS).isSplit()).isFalse();
  }

  @Test
  void theHotSideIsCutAndTheOtherCopied() {
    JoinLayout layout = plan(JoinOutput.LEFT_OUTER, side(1500, 200_000), side(500, 0), 1, LIMITS);
    assertThat(distinct(layout, true)).isBetween(20L, 32L);
    assertThat(distinct(layout, false)).isOne();
    assertThat(layout.witnessTasks()).isEmpty();
    assertThat(layout.copiedRows()).isEqualTo(32 * 500 * (layout.splits() - 1L));
  }

  @Test
  void aCopiedSideThatIsJudgedGetsWitnesses() {
    JoinLayout layout = plan(JoinOutput.RIGHT_OUTER, side(1500, 200_000), side(500, 0), 1, LIMITS);
    assertThat(layout.witnessTasks()).hasSize((int) distinct(layout, true));
    assertThat(layout.tasks())
        .filteredOn(task -> task.left() instanceof Source.Witnesses)
        .hasSize(1);
  }

  @Test
  void aSemiJoinIsNotPlannedAsIfItTestedEveryPair() {
    JoinInput hot = side(1500, 30_000);
    JoinNode join =
        new JoinNode(
            JoinOutput.LEFT_SEMI,
            Residual.TESTED,
            hot,
            side(1500, 30_000),
            Optional.empty(),
            JoinHints.NONE);
    StagePlanner planner =
        new StagePlanner(
            join,
            PARTITIONS,
            LIMITS,
            requests -> requests.stream().map(request -> Map.of(HOT_KEY, 960_000L)).toList());
    assertThat(planner.layOut(planner.refine(COALESCED)).get(join).splits()).isBetween(16, 200);
  }

  @Test
  void aKeyThatIsHotOnBothSidesIsCutAsAGrid() {
    JoinLayout layout = plan(JoinOutput.INNER, side(300, 600), side(300, 600), 1, LIMITS);
    assertThat(distinct(layout, true)).isBetween(4L, 16L);
    assertThat(distinct(layout, false)).isBetween(4L, 16L);
  }

  @Test
  void partnersThatNoSketchSeesAreCounted() {
    assertThat(plan(JoinOutput.INNER, side(600, 1000), side(300, 0), 1, LIMITS).isSplit())
        .isFalse();
    assertThat(plan(JoinOutput.INNER, side(600, 1000), side(300, 0), 400, LIMITS).splits())
        .isGreaterThan(25);
  }

  @Test
  void aHotPartitionIsSplitEvenIfTheClusterHasNotGrownYet() {
    PlannerLimits twoSlots = new PlannerLimits(2, 50_000, 10_000);
    assertThat(
            plan(JoinOutput.INNER, side(100_000, 2_000_000), side(500, 0), 1, twoSlots).isSplit())
        .isTrue();
  }

  @Test
  void terabytesOnBothSidesStayWithinTheLimits() {
    JoinInput huge = side(20_000, 1000, 1_000_000, 200);
    JoinLayout layout =
        plan(
            JoinOutput.FULL_OUTER,
            huge,
            side(20_000, 1000, 1_000_000, 200),
            1,
            new PlannerLimits(100_000, 50_000, 10_000));
    assertThat(layout.splits()).isBetween(5000, 15_000);
    assertThat(layout.witnessTasks()).hasSizeLessThanOrEqualTo(2 * layout.splits());
  }

  @Test
  void copyingIsBoundedByTheWorkThatItSpreads() {
    // Both sides are large, and no key is known to explode.
    JoinInput left = withoutKeys(2_000_000);
    JoinLayout layout =
        plan(
            JoinOutput.INNER,
            left,
            withoutKeys(2_000_000),
            1,
            new PlannerLimits(10_000, 50_000, 10_000));
    long hotRows = 32 * 2_000_000L;
    assertThat(layout.copiedRows())
        .isBetween(hotRows, (long) (Grid.MAX_COPY_FACTOR * 3 * hotRows * 1.3));
  }

  private static JoinInput withoutKeys(long hotRows) {
    long[] rows = new long[PARTITIONS + 1];
    rows[HOT] = hotRows;
    StatisticsMerger merger = new StatisticsMerger(32, PARTITIONS + 1);
    for (int mapper = 0; mapper < 32; mapper++) {
      merger.add(new MapSummary(mapper, rows, rows, new long[0], new long[0]));
    }
    return new JoinInput.Shuffled(merger.snapshot(), 42, true);
  }
}

package io.evenkeel.core.plan;

import static org.assertj.core.api.Assertions.assertThat;

import io.evenkeel.core.plan.SavingsPlanner.Size;
import io.evenkeel.core.settings.Settings;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SavingsPlannerTest {
  private static SavingsPlanner on(int slots) {
    return new SavingsPlanner(PlannerLimits.of(slots, new Settings(Map.of())));
  }

  @ParameterizedTest
  @CsvSource({
    "2, 1e7, 16",
    "32, 1e7, 64",
    "32, 1e10, 512",
    "1000, 1e12, 8000",
    "1000, 1e13, 32000",
    "100, 1e15, 51200"
  })
  void partitionsFollowTheSlotsAndThenTheBytes(int slots, double bytes, int partitions) {
    assertThat(on(slots).partitionsFor(bytes)).isEqualTo(partitions);
  }

  @ParameterizedTest
  @CsvSource({
    "2, 16, 1000, 16",
    "2147483647, 16, 10, 16",
    "2147483647, 16, 100, 128",
    "2147483647, 16, 1000, 200",
    "2147483647, 512, 16000, 512",
    "20, 16, 1000, 40",
    "400, 32, 1000, 800",
    "100000, 512, 16000, 4096"
  })
  void partitionsAreRaisedForReachableSlots(
      int maxSlots, int partitions, double usefulPartitions, int expected) {
    SavingsPlanner planner = new SavingsPlanner(on(2).limits().withMaxSlots(maxSlots));
    assertThat(planner.raiseForGrowth(partitions, usefulPartitions, 200)).isEqualTo(expected);
  }

  @Test
  void aFilterNeedsASelectiveOrAMuchSmallerSide() {
    assertThat(on(8).isWorthFiltering(new Size(3e6, 1), 16e6)).isFalse();
    assertThat(on(8).isWorthFiltering(new Size(3e6, 0.2), 16e6)).isTrue();
    assertThat(on(8).isWorthFiltering(new Size(1e5, 1), 16e6)).isTrue();
    assertThat(on(8).isWorthFiltering(new Size(10, 0.1), 1e4)).isFalse();
    assertThat(on(8).isWorthFiltering(new Size(1e9, 0.1), 1e12)).isFalse();
  }

  @Test
  void aSideThatMayExplodeIsNotBroadcast() {
    assertThat(on(8).isWorthBroadcasting(1e5, 2e7, 1, 1e7)).isTrue();
    assertThat(on(8).isWorthBroadcasting(1e5, 2e7, 5000, 1e7)).isFalse();
    assertThat(on(8).isWorthBroadcasting(1e5, 4e7, 1, 1e7)).isFalse();
  }
}

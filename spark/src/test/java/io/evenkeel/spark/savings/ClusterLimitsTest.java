package io.evenkeel.spark.savings;

import static org.assertj.core.api.Assertions.assertThat;

import io.evenkeel.core.plan.PlannerLimits;
import io.evenkeel.core.settings.Settings;
import java.util.Map;
import org.apache.spark.SparkConf;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ClusterLimitsTest {
  private static final int REGISTERED_CORES = 8;

  /** An empty {@code maxSlots} means no bound. */
  @ParameterizedTest
  @CsvSource(
      textBlock =
          """
          8, 8,   master=local[8]
          8, 8,   master=local[8] dynamicAllocation.enabled=true
          2, 2,   master=local[8] task.cpus=4
          8,    , master=local[8] default.parallelism=8 task.cpus=4
          8,    , master=spark://host
          8,    , master=spark://host executor.instances=2 executor.cores=4
          4, 50,  master=spark://host cores.max=100 task.cpus=2
          8,    , master=spark://host dynamicAllocation.enabled=true dynamicAllocation.maxExecutors=5
          8, 20,  master=spark://host dynamicAllocation.enabled=true dynamicAllocation.maxExecutors=5 executor.cores=4 cores.max=100
          8, 8,   master=yarn
          8, 200, master=yarn executor.instances=50 executor.cores=4 dynamicAllocation.maxExecutors=1
          4,    , master=yarn dynamicAllocation.enabled=true executor.instances=2 executor.cores=4 task.cpus=2
          8, 400, master=k8s://host dynamicAllocation.enabled=true dynamicAllocation.maxExecutors=100 executor.cores=4
          8,    , master=another-manager executor.instances=2
          """)
  void derivesCurrentAndReachableSlots(int slots, Integer maxSlots, String entries) {
    SparkConf conf = new SparkConf(false);
    for (String entry : entries.split(" ", -1)) {
      String[] keyAndValue = entry.split("=", 2);
      conf.set("spark." + keyAndValue[0], keyAndValue[1]);
    }
    PlannerLimits limits = ClusterLimits.create(conf, REGISTERED_CORES, new Settings(Map.of()));
    assertThat(limits.slots()).isEqualTo(slots);
    assertThat(limits.maxSlots())
        .isEqualTo(maxSlots == null ? PlannerLimits.UNBOUNDED_SLOTS : maxSlots);
  }
}

package io.evenkeel.spark.savings;

import io.evenkeel.core.plan.PlannerLimits;
import io.evenkeel.core.settings.Settings;
import org.apache.spark.SparkConf;

/** Derives how many tasks the cluster runs at once now, and how many it can grow to. */
public final class ClusterLimits {
  private static final int UNBOUNDED = PlannerLimits.UNBOUNDED_SLOTS;

  /** What YARN and Kubernetes request without {@code spark.executor.instances}. */
  private static final int DEFAULT_EXECUTOR_COUNT = 2;

  private ClusterLimits() {}

  /**
   * @param defaultParallelism {@code spark.default.parallelism} if it is set, and otherwise the
   *     cores of the executors that have registered
   */
  public static PlannerLimits create(SparkConf conf, int defaultParallelism, Settings settings) {
    if (conf.contains("spark.default.parallelism")) {
      // AQE coalesces to this setting's value at a later time, whatever the cluster's size is.
      return PlannerLimits.of(defaultParallelism, settings).withMaxSlots(UNBOUNDED);
    }
    double taskCpus = conf.getDouble("spark.task.cpus", 1);
    long maxCores = getMaxCores(conf, defaultParallelism);
    return PlannerLimits.of(Math.max(1, (int) (defaultParallelism / taskCpus)), settings)
        .withMaxSlots(maxCores >= UNBOUNDED ? UNBOUNDED : (int) ((double) maxCores / taskCpus));
  }

  /** At least {@link #UNBOUNDED} if the configuration sets no limit. */
  private static long getMaxCores(SparkConf conf, int registeredCores) {
    String master = conf.get("spark.master", "");
    if (master.equals("local") || master.startsWith("local[")) {
      return registeredCores;
    }
    boolean isDynamic = conf.getBoolean("spark.dynamicAllocation.enabled", false);
    long maxExecutors =
        isDynamic ? conf.getInt("spark.dynamicAllocation.maxExecutors", UNBOUNDED) : UNBOUNDED;
    if (master.startsWith("spark://")) {
      // By default a standalone executor takes all of its worker's cores, and workers may join.
      return Math.min(
          conf.getInt("spark.cores.max", UNBOUNDED),
          maxExecutors * conf.getInt("spark.executor.cores", UNBOUNDED));
    }
    if (master.equals("yarn") || master.startsWith("k8s://")) {
      long executors =
          isDynamic
              ? maxExecutors
              : conf.getInt("spark.executor.instances", DEFAULT_EXECUTOR_COUNT);
      return executors * conf.getInt("spark.executor.cores", 1);
    }
    return UNBOUNDED;
  }
}

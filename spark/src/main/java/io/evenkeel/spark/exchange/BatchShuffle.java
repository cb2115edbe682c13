package io.evenkeel.spark.exchange;

import io.evenkeel.core.plan.PartitionRange;
import io.evenkeel.core.plan.Source.Slice;
import io.evenkeel.core.statistics.ExchangeStatistics;
import io.evenkeel.core.statistics.StatisticsMerger;
import io.evenkeel.engine.batch.Batch;
import io.evenkeel.engine.batch.KeyedSchema;
import io.evenkeel.engine.batch.Router;
import io.evenkeel.spark.interop.InternalJobs;
import io.evenkeel.spark.interop.Metrics;
import io.evenkeel.spark.interop.RetryCheck;
import io.evenkeel.spark.interop.Shuffle;
import io.evenkeel.spark.interop.ShuffleRecord;
import io.evenkeel.spark.rdd.MappedRdd;
import io.evenkeel.spark.rdd.SliceRdd;
import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import org.apache.spark.rdd.RDD;
import org.jspecify.annotations.Nullable;

/**
 * A shuffle of batches, with statistics. It is the body of {@link EvenkeelExchange}, and is also
 * used inside operators that shuffle for themselves.
 */
public final class BatchShuffle {
  /** Makes the router of each map task. */
  public interface Routing extends Serializable {
    Router newRouter(int mapIndex);
  }

  private record ByMapper(int partitions) implements Routing {
    @Override
    public Router newRouter(int mapIndex) {
      return (rows, partitionOfRow) ->
          Arrays.fill(partitionOfRow, 0, rows.size(), mapIndex % partitions);
    }
  }

  /** The driver keeps a size for each map task and partition. This is Spark's default count. */
  private static final int MAX_MATERIALIZED_PARTITIONS = 200;

  private final KeyedSchema schema;
  private final Shuffle shuffle;
  private final StatisticsMerger merger;
  private @Nullable ExchangeStatistics statistics;
  private boolean hasRun;
  private final Map<Long, Long> countedKeys = new ConcurrentHashMap<>();

  /** Whether the partition of a row depends only on the map task that writes it. */
  private final boolean routesByMapper;

  /**
   * @param input batches of at most {@link Batch#TARGET_ROWS} rows, with at least those columns
   * @param partitions the router may also use one more, for rows that match nothing
   */
  public BatchShuffle(
      RDD<Batch> input,
      KeyedSchema schema,
      Routing routing,
      int partitions,
      RetryCheck retryCheck,
      Metrics metrics) {
    this(input, schema, routing, partitions, null, retryCheck, metrics);
  }

  /**
   * @param combiner merges the rows of each map task, or null
   */
  BatchShuffle(
      RDD<Batch> input,
      KeyedSchema schema,
      Routing routing,
      int partitions,
      MappedRdd.@Nullable PartitionFunction<Batch, Batch> combiner,
      RetryCheck retryCheck,
      Metrics metrics) {
    this.schema = schema;
    routesByMapper = routing instanceof ByMapper;
    merger = new StatisticsMerger(input.getNumPartitions(), partitions + 1);
    StatisticsAccumulator accumulator = new StatisticsAccumulator(merger);
    input.context().register(accumulator);
    MapSide mapSide =
        new MapSide(
            schema,
            routing,
            partitions,
            routesByMapper ? 1 : partitions,
            combiner,
            Shuffle.usesChecksums(retryCheck),
            accumulator);
    shuffle =
        new Shuffle(
            new MappedRdd<>(input, ShuffleRecord.class, mapSide),
            partitions + 1,
            retryCheck,
            metrics);
  }

  /**
   * A shuffle that only stores its input, for {@link #readByMapper}. The map tasks write to
   * different partitions, since a remote shuffle service keeps each partition on one server.
   */
  public static BatchShuffle materialize(
      RDD<Batch> input, KeyedSchema schema, RetryCheck retryCheck, Metrics metrics) {
    int partitions = Math.max(1, Math.min(input.getNumPartitions(), MAX_MATERIALIZED_PARTITIONS));
    return new BatchShuffle(
        input, schema, new ByMapper(partitions), partitions, retryCheck, metrics);
  }

  /**
   * Runs the map stages that have not run yet, side by side, and returns when all have finished.
   */
  public static void run(List<BatchShuffle> shuffles) {
    List<BatchShuffle> pending =
        shuffles.stream().distinct().filter(shuffle -> !shuffle.hasRun).toList();
    InternalJobs.runMapStages(pending.stream().map(BatchShuffle::shuffle).toList());
    pending.forEach(shuffle -> shuffle.hasRun = true);
  }

  /** The rows of the keys that a census has counted, by key print. */
  public Map<Long, Long> countedKeys() {
    return countedKeys;
  }

  public KeyedSchema schema() {
    return schema;
  }

  /** Frozen at the first call, which must come after the map stage has finished. */
  public synchronized ExchangeStatistics statistics() {
    if (statistics == null) {
      statistics = merger.snapshot();
    }
    return statistics;
  }

  public SliceRdd read(List<Slice> slices) {
    return new SliceRdd(shuffle, schema, slices);
  }

  /** All rows again, in the tasks that wrote them. Skew in the partitions then does not matter. */
  public SliceRdd readByMapper() {
    return read(
        IntStream.range(0, shuffle.mappers())
            .mapToObj(mapper -> Slice.whole(getPartitionsOf(mapper)).ofMappers(mapper, mapper + 1))
            .toList());
  }

  private PartitionRange getPartitionsOf(int mapIndex) {
    return routesByMapper
        ? PartitionRange.of(mapIndex % (shuffle.partitions() - 1))
        : new PartitionRange(0, shuffle.partitions());
  }

  Shuffle shuffle() {
    return shuffle;
  }
}

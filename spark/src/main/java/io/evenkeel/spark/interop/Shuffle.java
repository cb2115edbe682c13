package io.evenkeel.spark.interop;

import io.evenkeel.core.plan.PartitionRange;
import io.evenkeel.engine.batch.BatchCodec;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.apache.spark.MapOutputTrackerMaster;
import org.apache.spark.PartitionIdPassthrough;
import org.apache.spark.ShuffleDependency;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.internal.config.package$;
import org.apache.spark.rdd.RDD;
import org.apache.spark.shuffle.sort.SortShuffleManager;
import org.apache.spark.sql.execution.exchange.ShuffleExchangeExec;
import org.apache.spark.sql.execution.metric.SQLShuffleReadMetricsReporter;
import org.apache.spark.sql.internal.SQLConf;
import scala.Product2;
import scala.Tuple2;

/**
 * A shuffle of encoded batches on Spark's own shuffle manager. Spark counts a batch as one record;
 * the rest of its rows are added here, so that metrics count rows as they do without Evenkeel.
 */
public final class Shuffle implements Serializable {
  private static final long serialVersionUID = 1;

  private static final int FEW_FILES = 8;

  /** Above 2,000 partitions, Spark no longer reports each block's size. */
  private static final int MAX_PADDED_PARTITIONS = 2000;

  /** Spark's own limit for a whole partition. So many map tasks have run on most hosts. */
  private static final int MAX_LOCATED_MAPPERS = 1000;

  private final ShuffleDependency<Object, ShuffleRecord, byte[]> dependency;
  private final Metrics metrics;
  private final int mappers;
  private final int partitions;

  /** Whether map tasks must compute row checksums for a shuffle with that check. */
  public static boolean usesChecksums(RetryCheck retryCheck) {
    return retryCheck != RetryCheck.NONE && RowChecksums.areWanted();
  }

  /**
   * @param records must have checksums if {@link #usesChecksums}
   * @param metrics must include {@link Metrics#addShuffle}
   */
  @SuppressWarnings("unchecked")
  public Shuffle(
      RDD<ShuffleRecord> records, int partitions, RetryCheck retryCheck, Metrics metrics) {
    this.metrics = metrics;
    this.partitions = partitions;
    mappers = records.getNumPartitions();
    RDD<Product2<Object, ShuffleRecord>> keyed =
        (retryCheck == RetryCheck.INDETERMINATE
                ? new IndeterminateRdd<>(records, ShuffleRecord.class)
                : records)
            .toJavaRDD()
            .map(record -> keyed(record, metrics))
            .rdd();
    Map<String, Object> arguments =
        new HashMap<>(RowChecksums.argumentsFor(usesChecksums(retryCheck) ? partitions : 0));
    arguments.put("_rdd", keyed);
    arguments.put(
        "partitioner", new PartitionIdPassthrough(declared(partitions, records.context().conf())));
    arguments.put("serializer", new RecordSerializer());
    arguments.put(
        "shuffleWriterProcessor",
        ShuffleExchangeExec.createShuffleWriteProcessor(metrics.toScala()));
    dependency = Defaults.construct(ShuffleDependency.class, arguments);
    ShuffleCleanup.registerShuffle(dependency);
  }

  /** The {@link ShuffleRecord#index} of a record from {@link #read}. */
  public static int getRecordIndex(byte[] record) {
    return RecordSerializer.getRecordIndex(record);
  }

  public ShuffleDependency<?, ?, ?> dependency() {
    return dependency;
  }

  public int mappers() {
    return mappers;
  }

  public int partitions() {
    return partitions;
  }

  /** Lets the jobs of this thread fetch neighbouring blocks in one request, if the user allows. */
  public void allowBatchFetch() {
    dependency
        .rdd()
        .context()
        .setLocalProperty(
            SortShuffleManager.FETCH_SHUFFLE_BLOCKS_IN_BATCH_ENABLED_KEY(),
            String.valueOf(SQLConf.get().fetchShuffleBlocksInBatch()));
  }

  /**
   * The encoded batches of some blocks, in no particular order, even within one block. Each is
   * valid until the iterator is next asked.
   */
  public Iterator<byte[]> read(
      PartitionRange partitions, int startMapper, int endMapper, TaskContext context) {
    // Celeborn ignores the start of a map range that ends at Integer.MAX_VALUE.
    int endMapIndex = startMapper > 0 ? Math.min(endMapper, mappers) : endMapper;
    SQLShuffleReadMetricsReporter reporter =
        new SQLShuffleReadMetricsReporter(
            context.taskMetrics().createTempShuffleReadMetrics(), metrics.toScala());
    scala.collection.Iterator<Product2<Object, byte[]>> records =
        SparkEnv.get()
            .shuffleManager()
            .<Object, byte[]>getReader(
                dependency.shuffleHandle(),
                startMapper,
                endMapIndex,
                partitions.start(),
                partitions.end(),
                context,
                reporter)
            .read();
    return Scala.iterator(
        records.map(record -> {
          reporter.incRecordsRead(BatchCodec.rowCount(record._2()) - 1L);
          return record._2();
        }));
  }

  /** The hosts that hold much of some blocks. For the driver only. */
  public List<String> hosts(PartitionRange partitions, int startMapper, int endMapper) {
    MapOutputTrackerMaster tracker = (MapOutputTrackerMaster) SparkEnv.get().mapOutputTracker();
    int end = Math.min(endMapper, mappers);
    if (end - startMapper >= MAX_LOCATED_MAPPERS) {
      return List.of();
    } else if (startMapper > 0 || end < mappers) {
      return Scala.list(tracker.getMapLocation(dependency, startMapper, end));
    }
    List<String> hosts = new ArrayList<>();
    for (int partition = partitions.start(); partition < partitions.end(); partition++) {
      hosts.addAll(Scala.list(tracker.getPreferredLocationsForShuffle(dependency, partition)));
    }
    return List.copyOf(hosts);
  }

  /**
   * Up to a threshold, Spark writes a temporary file for each partition of each map task. For
   * batches that costs more than its sorting writer, so partitions that stay empty are added to
   * pass it.
   */
  private static int declared(int partitions, SparkConf conf) {
    int threshold = (int) conf.get(package$.MODULE$.SHUFFLE_SORT_BYPASS_MERGE_THRESHOLD());
    return partitions <= FEW_FILES || threshold >= MAX_PADDED_PARTITIONS
        ? partitions
        : Math.max(partitions, threshold + 1);
  }

  private static Product2<Object, ShuffleRecord> keyed(ShuffleRecord record, Metrics metrics) {
    TaskContext.get().taskMetrics().shuffleWriteMetrics().incRecordsWritten(record.rows() - 1L);
    metrics.rowsWritten().add(record.rows() - 1L);
    return new Tuple2<>(record.partition(), record);
  }
}

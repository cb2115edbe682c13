package io.evenkeel.testing;

import io.evenkeel.spark.interop.Scala;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.spark.SparkConf;
import org.apache.spark.TaskContext;
import org.apache.spark.shuffle.BaseShuffleHandle;
import org.apache.spark.shuffle.ShuffleHandle;
import org.apache.spark.shuffle.ShuffleReadMetricsReporter;
import org.apache.spark.shuffle.ShuffleReader;
import org.apache.spark.shuffle.sort.SortShuffleManager;
import org.apache.spark.sql.catalyst.InternalRow;
import scala.Product2;
import scala.Tuple2;
import scala.collection.JavaConverters;

/**
 * Spark's shuffle manager, with the read faults of the active {@link ShuffleFaults}. It works in
 * local mode only, where tasks share the driver's JVM.
 *
 * <pre>{@code
 * SparkSession spark = TestSpark.newSession(UnreliableShuffleManager.SETTINGS);
 * ShuffleFaults faults = new ShuffleFaults(seed, REORDER_RECORDS, LOSE_MAP_OUTPUT);
 * Run run = faults.injectDuring(() -> Run.of(spark.sql(query)));
 * assertThat(faults.getCount(LOSE_MAP_OUTPUT)).isPositive();
 * }</pre>
 */
public final class UnreliableShuffleManager extends SortShuffleManager {
  /** The static settings that install this manager. */
  public static final Map<String, String> SETTINGS =
      Map.of("spark.shuffle.manager", UnreliableShuffleManager.class.getName());

  public UnreliableShuffleManager(SparkConf conf) {
    super(conf);
  }

  @Override
  @SuppressWarnings("deprecation") // Scala 2.12 has only these converters.
  public <K, C> ShuffleReader<K, C> getReader(
      ShuffleHandle handle,
      int startMapIndex,
      int endMapIndex,
      int startPartition,
      int endPartition,
      TaskContext context,
      ShuffleReadMetricsReporter metrics) {
    ShuffleFaults faults = ShuffleFaults.getActive();
    ShuffleFaults.Read read =
        new ShuffleFaults.Read(
            handle.shuffleId(), startMapIndex, endMapIndex, startPartition, endPartition);
    faults.loseMapOutputIfDue(read, context);
    ShuffleReader<K, C> reader =
        super.getReader(
            handle,
            faults.resolveStartMapIndex(read),
            endMapIndex,
            startPartition,
            endPartition,
            context,
            metrics);
    // A dependency with a key ordering is the one case in which a reader promises an order.
    if (!faults.includes(ShuffleFaults.Fault.REORDER_RECORDS)
        || ((BaseShuffleHandle<?, ?, ?>) handle).dependency().keyOrdering().isDefined()) {
      return reader;
    }
    return () -> {
      List<Product2<K, C>> records = new ArrayList<>();
      Scala.iterator(reader.read()).forEachRemaining(record -> records.add(copyRecord(record)));
      faults.reorderRecords(read, records);
      return JavaConverters.asScalaIterator(records.iterator());
    };
  }

  /** Spark's row serializer and Evenkeel's batch serializer both reuse their buffers. */
  @SuppressWarnings({"unchecked", "IfChainToSwitch"}) // Java 17 has no switch on types.
  private static <K, C> Product2<K, C> copyRecord(Product2<K, C> record) {
    Object value = record._2();
    if (value instanceof byte[] bytes) {
      value = bytes.clone();
    } else if (value instanceof InternalRow row) {
      value = row.copy();
    }
    return new Tuple2<>(record._1(), (C) value);
  }
}

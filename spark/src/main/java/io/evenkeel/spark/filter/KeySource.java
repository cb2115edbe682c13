package io.evenkeel.spark.filter;

import io.evenkeel.engine.filter.KeySet;
import io.evenkeel.spark.exchange.EvenkeelExchange;
import io.evenkeel.spark.interop.Expressions;
import io.evenkeel.spark.interop.InternalJobs;
import io.evenkeel.spark.interop.Plans;
import io.evenkeel.spark.interop.SparkNodes;
import io.evenkeel.spark.join.RowEstimates;
import io.evenkeel.spark.rdd.MappedRdd;
import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.execution.CoalescedPartitionSpec;
import org.apache.spark.sql.execution.ShufflePartitionSpec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.adaptive.ExchangeQueryStageExec;
import org.apache.spark.sql.execution.adaptive.ShuffleQueryStageExec;
import org.apache.spark.sql.execution.joins.HashedRelation;
import org.apache.spark.util.Utils;
import org.jspecify.annotations.Nullable;

/**
 * The keys of a finished stage, which are read when they are first needed. Two sources are equal if
 * they give the same keys, so an exchange above a filter is shared only by consumers that want the
 * very same filter. It prints no key.
 */
public final class KeySource implements Serializable {
  private static final long serialVersionUID = 1;

  private static final long ROWS_PER_TASK = 250_000;

  private record Contents(Broadcast<long[]> keySet, boolean exact, List<ValueSummary> columns) {}

  private final transient ExchangeQueryStageExec stage;
  private final transient List<Expression> keys;
  private final SparkPlan canonicalStage;
  private final List<Expression> canonicalKeys;
  private transient @Nullable Contents contents;

  KeySource(ExchangeQueryStageExec stage, List<Expression> keys) {
    this.stage = stage;
    this.keys = keys;
    canonicalStage = stage.canonicalized();
    canonicalKeys =
        keys.stream()
            .map(key -> Expressions.bind(key, Plans.output(stage)).canonicalized())
            .toList();
  }

  public boolean isFrom(SparkPlan otherStage) {
    return canonicalStage.equals(otherStage.canonicalized());
  }

  /** The words of a {@link KeySet} of prints. */
  Broadcast<long[]> keySet() {
    return contents().keySet();
  }

  boolean isExact() {
    return contents().exact();
  }

  /** The values of the key column at {@code index}, if a scan can be pruned by them. */
  Optional<ValueSummary.Values> getColumnValues(int index) {
    return contents().columns().get(index).getValues();
  }

  private synchronized Contents contents() {
    if (contents == null) {
      KeyScan scan =
          stage instanceof ShuffleQueryStageExec shuffled ? scanInTasks(shuffled) : scanBroadcast();
      long[] words = KeySet.encode(scan.prints());
      contents =
          new Contents(
              new JavaSparkContext(stage.sparkContext()).broadcast(words),
              new KeySet(words).isExact(),
              scan.columns());
    }
    return contents;
  }

  private KeyScan scanBroadcast() {
    return KeyScan.of(
        SparkNodes.rowsOf(stage.<HashedRelation>executeBroadcast().value()),
        Plans.output(stage),
        keys);
  }

  private KeyScan scanInTasks(ShuffleQueryStageExec shuffled) {
    int partitions = shuffled.shuffle().numPartitions();
    int tasks =
        (int) Math.min(partitions, 1 + RowEstimates.ofLeaf(stage).orElseThrow() / ROWS_PER_TASK);
    ShufflePartitionSpec[] specs = new ShufflePartitionSpec[tasks];
    Arrays.setAll(
        specs,
        task ->
            CoalescedPartitionSpec.apply(
                (int) ((long) task * partitions / tasks),
                (int) ((task + 1L) * partitions / tasks),
                0));
    List<Attribute> output = Plans.output(stage);
    List<Expression> wanted = keys;
    // Bytes need no class to be registered with Kryo.
    RDD<byte[]> scans =
        new MappedRdd<>(
            ((EvenkeelExchange) shuffled.shuffle()).getShuffleRDD(specs),
            byte[].class,
            (rows, partition, task) ->
                List.of(Utils.serialize(KeyScan.of(rows, output, wanted))).iterator());
    return InternalJobs.collect(scans).stream()
        .map(KeySource::decode)
        .reduce(KeyScan::addAll)
        .orElseThrow();
  }

  /** Our classes may be in an added jar, which Spark's own class loader cannot see. */
  private static KeyScan decode(byte[] bytes) {
    return Utils.deserialize(bytes, KeyScan.class.getClassLoader());
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof KeySource that
        && canonicalStage.equals(that.canonicalStage)
        && canonicalKeys.equals(that.canonicalKeys);
  }

  @Override
  public int hashCode() {
    return Objects.hash(canonicalStage, canonicalKeys);
  }

  @Override
  public String toString() {
    return stage == null ? "keys" : Plans.columnNames(keys) + " of stage " + stage.id();
  }
}

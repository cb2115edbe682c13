package io.evenkeel.spark.exchange;

import io.evenkeel.core.plan.PartitionRange;
import io.evenkeel.spark.interop.Scala;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.execution.CoalescedPartitionSpec;
import org.apache.spark.sql.execution.InputAdapter;
import org.apache.spark.sql.execution.ShufflePartitionSpec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.adaptive.AQEShuffleReadExec;
import org.apache.spark.sql.execution.adaptive.ShuffleQueryStageExec;
import org.apache.spark.sql.execution.exchange.ENSURE_REQUIREMENTS$;
import org.apache.spark.sql.execution.exchange.REPARTITION_BY_COL$;
import org.apache.spark.sql.execution.exchange.ShuffleOrigin;

/** A shuffle stage, ours or Spark's, that is read in ranges of whole partitions. */
public record ShuffleRead(ShuffleQueryStageExec stage, List<PartitionRange> ranges) {
  public static Optional<ShuffleRead> of(SparkPlan plan) {
    if (plan instanceof InputAdapter adapter) {
      return of(adapter.child());
    }
    if (plan instanceof ShuffleQueryStageExec stage) {
      return Optional.of(
          new ShuffleRead(stage, PartitionRange.eachOf(stage.shuffle().numPartitions())));
    }
    if (!(plan instanceof AQEShuffleReadExec read
        && read.child() instanceof ShuffleQueryStageExec stage)) {
      return Optional.empty();
    }
    List<PartitionRange> ranges = new ArrayList<>();
    for (ShufflePartitionSpec spec : Scala.list(read.partitionSpecs())) {
      if (!(spec instanceof CoalescedPartitionSpec whole)) {
        return Optional.empty();
      }
      ranges.add(new PartitionRange(whole.startReducerIndex(), whole.endReducerIndex()));
    }
    return Optional.of(new ShuffleRead(stage, ranges));
  }

  /** The exchange, which must be ours. */
  public EvenkeelExchange exchange() {
    return (EvenkeelExchange) stage.shuffle();
  }

  /** False where the user asked for a number of partitions, or an operator keeps state in them. */
  public boolean mayBeSplit() {
    return mayBeSplit(stage.shuffle().shuffleOrigin());
  }

  static boolean mayBeSplit(ShuffleOrigin origin) {
    return origin instanceof ENSURE_REQUIREMENTS$ || origin instanceof REPARTITION_BY_COL$;
  }

  /** The compressed bytes of each partition, as Spark estimates them. */
  public long[] sizes() {
    return Scala.optional(stage.mapStats())
        .map(statistics -> statistics.bytesByPartitionId())
        .orElseGet(() -> new long[stage.shuffle().numPartitions()]);
  }

  /** A node that reads the same stage in other ranges. */
  public SparkPlan withRanges(List<PartitionRange> newRanges) {
    long[] sizes = sizes();
    return withSpecs(newRanges.stream().map(range -> spec(range, sizes)).toList());
  }

  public SparkPlan withSpecs(List<ShufflePartitionSpec> specs) {
    return new AQEShuffleReadExec(stage, Scala.seq(specs));
  }

  public static ShufflePartitionSpec spec(PartitionRange range, long[] sizes) {
    long size = Arrays.stream(sizes, range.start(), range.end()).sum();
    return CoalescedPartitionSpec.apply(range.start(), range.end(), size);
  }
}

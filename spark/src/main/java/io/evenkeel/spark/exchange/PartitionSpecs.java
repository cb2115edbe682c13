package io.evenkeel.spark.exchange;

import io.evenkeel.core.plan.PartitionRange;
import io.evenkeel.core.plan.Source.Slice;
import java.util.function.Function;
import org.apache.spark.sql.execution.CoalescedMapperPartitionSpec;
import org.apache.spark.sql.execution.CoalescedPartitionSpec;
import org.apache.spark.sql.execution.PartialMapperPartitionSpec;
import org.apache.spark.sql.execution.PartialReducerPartitionSpec;
import org.apache.spark.sql.execution.ShufflePartitionSpec;

/** Translates the four ways in which AQE reads a shuffle. */
final class PartitionSpecs {
  private PartitionSpecs() {}

  static Slice toSlice(ShufflePartitionSpec spec, Function<PartitionRange, Slice> whole) {
    if (spec instanceof CoalescedPartitionSpec all) {
      return whole.apply(new PartitionRange(all.startReducerIndex(), all.endReducerIndex()));
    }
    if (spec instanceof PartialReducerPartitionSpec part) {
      return whole
          .apply(PartitionRange.of(part.reducerIndex()))
          .ofMappers(part.startMapIndex(), part.endMapIndex());
    }
    if (spec instanceof PartialMapperPartitionSpec local) {
      return whole
          .apply(new PartitionRange(local.startReducerIndex(), local.endReducerIndex()))
          .ofMappers(local.mapIndex(), local.mapIndex() + 1);
    }
    CoalescedMapperPartitionSpec local = (CoalescedMapperPartitionSpec) spec;
    return whole
        .apply(new PartitionRange(0, local.numReducers()))
        .ofMappers(local.startMapIndex(), local.endMapIndex());
  }
}

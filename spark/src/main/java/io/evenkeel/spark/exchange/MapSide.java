package io.evenkeel.spark.exchange;

import io.evenkeel.engine.batch.Batch;
import io.evenkeel.engine.batch.KeyedSchema;
import io.evenkeel.spark.interop.ShuffleRecord;
import io.evenkeel.spark.rdd.MappedRdd;
import io.evenkeel.spark.rdd.PullIterator;
import java.util.Iterator;
import org.apache.spark.TaskContext;
import org.jspecify.annotations.Nullable;

/**
 * What every map task of a {@link BatchShuffle} is sent.
 *
 * @param partitionsPerTask the partitions that one task may write to, which sizes its buffer
 * @param combiner merges rows before they are routed, or null
 */
record MapSide(
    KeyedSchema schema,
    BatchShuffle.Routing routing,
    int partitions,
    int partitionsPerTask,
    MappedRdd.@Nullable PartitionFunction<Batch, Batch> combiner,
    boolean checksums,
    StatisticsAccumulator statistics)
    implements MappedRdd.PartitionFunction<Batch, ShuffleRecord> {

  @Override
  public Iterator<ShuffleRecord> apply(Iterator<Batch> input, int mapIndex, TaskContext task) {
    return new PullIterator<>(new MapWriter(this, input, mapIndex, task)::next);
  }
}

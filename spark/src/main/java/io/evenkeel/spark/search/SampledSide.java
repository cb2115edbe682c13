package io.evenkeel.spark.search;

import io.evenkeel.core.join.Side;
import io.evenkeel.engine.batch.Batch;
import io.evenkeel.engine.range.IntervalSample;
import io.evenkeel.engine.range.IntervalSample.Taken;
import io.evenkeel.spark.columns.PackedSchema;
import io.evenkeel.spark.condition.RangeShape;
import io.evenkeel.spark.rdd.MappedRdd;
import io.evenkeel.spark.rdd.PullIterator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.spark.rdd.RDD;
import org.apache.spark.util.CollectionAccumulator;

/** Samples one side's intervals as its rows go by. The samples stay in the driver's memory. */
final class SampledSide {
  private static final int SAMPLE_ROWS = 4096;
  private static final int MIN_ROWS_PER_TASK = 2;

  private final RDD<Batch> rows;
  private final CollectionAccumulator<Taken> samples;

  SampledSide(RDD<Batch> input, Side side, RangeShape range, PackedSchema schema) {
    // Without a name, so that its values reach no event log.
    CollectionAccumulator<Taken> taken = input.context().collectionAccumulator();
    samples = taken;
    int quota = Math.max(MIN_ROWS_PER_TASK, SAMPLE_ROWS / Math.max(1, input.getNumPartitions()));
    rows =
        new MappedRdd<>(
            input,
            Batch.class,
            (batches, partition, task) -> {
              // A self-join that sampled the same rows twice would seem to have far more pairs.
              long seed = 2L * partition + (side == Side.LEFT ? 0 : 1);
              IntervalSample sample =
                  new IntervalSample(
                      range.kind(),
                      schema.columns().newBatch(),
                      range.newBounds(side, schema.output()),
                      quota,
                      seed);
              return new PullIterator<>(() -> {
                Batch batch = batches.hasNext() ? batches.next() : null;
                if (batch == null) {
                  taken.add(sample.finish(partition));
                } else {
                  sample.add(batch);
                }
                return batch;
              });
            });
  }

  /** The same rows as the input. */
  RDD<Batch> rows() {
    return rows;
  }

  /** One for each task that has run, however often. */
  List<Taken> samples() {
    Map<Integer, Taken> byTask = new TreeMap<>();
    samples.value().forEach(sample -> byTask.put(sample.task(), sample));
    return List.copyOf(byTask.values());
  }
}

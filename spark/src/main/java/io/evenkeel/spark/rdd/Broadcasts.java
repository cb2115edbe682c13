package io.evenkeel.spark.rdd;

import io.evenkeel.engine.batch.Batch;
import io.evenkeel.engine.batch.BatchCodec;
import io.evenkeel.engine.batch.KeyedSchema;
import io.evenkeel.spark.interop.InternalJobs;
import java.util.Arrays;
import java.util.Iterator;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.rdd.RDD;

/** Gives every task all the rows of a small side. */
public final class Broadcasts {
  private Broadcasts() {}

  /** Collects the batches on the driver, and broadcasts them. */
  public static RDD<Batch> repeat(RDD<Batch> small, KeyedSchema schema, int partitions) {
    byte[][] encoded =
        InternalJobs.collect(
                MappedRdd.ofEach(small, byte[].class, batch -> new BatchCodec().encode(batch)))
            .toArray(byte[][]::new);
    Broadcast<byte[][]> broadcast = new JavaSparkContext(small.context()).broadcast(encoded);
    return new RepeatedRdd<>(
        small.context(),
        partitions,
        Batch.class,
        () -> {
          BatchCodec codec = new BatchCodec();
          Batch batch = schema.newBatch();
          Iterator<byte[]> remaining = Arrays.asList(broadcast.value()).iterator();
          return new PullIterator<>(() -> {
            if (!remaining.hasNext()) {
              return null;
            }
            codec.decode(remaining.next(), batch);
            return batch;
          });
        });
  }
}

package io.evenkeel.spark.exchange;

import static java.util.Objects.requireNonNull;

import io.evenkeel.core.plan.JoinInput;
import io.evenkeel.core.plan.KeyCensus;
import io.evenkeel.core.plan.Source.Slice;
import io.evenkeel.core.statistics.KeyPrint;
import io.evenkeel.engine.batch.Batch;
import io.evenkeel.engine.batch.KeyedSchema;
import io.evenkeel.engine.batch.RowHasher;
import io.evenkeel.spark.interop.InternalJobs;
import io.evenkeel.spark.rdd.MappedRdd;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.apache.spark.api.java.JavaRDD;

/** Counts keys by reading partitions of finished exchanges, in one short job. */
public final class ExchangeCensus implements KeyCensus.Counter {
  private final IdentityHashMap<JoinInput, BatchShuffle> exchanges = new IdentityHashMap<>();

  /** Describes a finished shuffle to the planner, and remembers it in case the planner asks. */
  public JoinInput.Shuffled describe(
      BatchShuffle shuffle, int nullKeyPartition, boolean reproducible) {
    JoinInput.Shuffled input =
        new JoinInput.Shuffled(shuffle.statistics(), nullKeyPartition, reproducible);
    exchanges.put(input, shuffle);
    return input;
  }

  @Override
  public List<Map<Long, Long>> count(List<KeyCensus.Request> requests) {
    // A stored table would have to be scanned, so its keys are taken to be rare.
    List<KeyCensus.Request> shuffled =
        requests.stream().filter(request -> exchanges.containsKey(request.input())).toList();
    Iterator<Map<Long, Long>> answers =
        shuffled.isEmpty() ? Collections.emptyIterator() : countShuffled(shuffled).iterator();
    return requests.stream()
        .map(request ->
            exchanges.containsKey(request.input()) ? answers.next() : Map.<Long, Long>of())
        .toList();
  }

  private List<Map<Long, Long>> countShuffled(List<KeyCensus.Request> requests) {
    List<Map<Long, Long>> answers = new ArrayList<>();
    JavaRDD<byte[]> counts = counts(0, requests.get(0));
    answers.add(new HashMap<>());
    for (int i = 1; i < requests.size(); i++) {
      counts = counts.union(counts(i, requests.get(i)));
      answers.add(new HashMap<>());
    }
    for (byte[] count : InternalJobs.collect(counts.rdd())) {
      ByteBuffer fields = ByteBuffer.wrap(count);
      answers.get(fields.getInt()).merge(fields.getLong(), fields.getLong(), Long::sum);
    }
    for (int i = 0; i < requests.size(); i++) {
      requireNonNull(exchanges.get(requests.get(i).input())).countedKeys().putAll(answers.get(i));
    }
    return answers;
  }

  /**
   * Each is a request, a key print and its rows. Bytes need no class to be registered with Kryo.
   */
  private JavaRDD<byte[]> counts(int index, KeyCensus.Request request) {
    BatchShuffle exchange = requireNonNull(exchanges.get(request.input()));
    KeyedSchema schema = exchange.schema();
    List<Slice> slices = request.slices();
    long[] prints = request.keyPrints().stream().mapToLong(Long::longValue).toArray();
    return new MappedRdd<>(
            exchange.read(slices),
            byte[].class,
            (batches, slice, task) ->
                count(
                    batches, schema, slices.get(slice).partitions().get(0).start(), prints, index))
        .toJavaRDD()
        .coalesce(request.tasks());
  }

  private static Iterator<byte[]> count(
      Iterator<Batch> batches, KeyedSchema schema, int partition, long[] prints, int request) {
    long[] wanted =
        Arrays.stream(prints).filter(print -> KeyPrint.partition(print) == partition).toArray();
    long[] rows = new long[wanted.length];
    RowHasher hasher = schema.keyPrintHasher();
    while (batches.hasNext()) {
      Batch batch = batches.next();
      long[] hashes = hasher.hash(batch);
      for (int key = 0; key < wanted.length; key++) {
        for (int row = 0; row < batch.size(); row++) {
          rows[key] += KeyPrint.matches(wanted[key], hashes[row]) ? 1 : 0;
        }
      }
    }
    List<byte[]> counts = new ArrayList<>();
    for (int key = 0; key < wanted.length; key++) {
      counts.add(
          ByteBuffer.allocate(Integer.BYTES + 2 * Long.BYTES)
              .putInt(request)
              .putLong(wanted[key])
              .putLong(rows[key])
              .array());
    }
    return counts.iterator();
  }
}

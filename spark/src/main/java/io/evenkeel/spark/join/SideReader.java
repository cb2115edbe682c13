package io.evenkeel.spark.join;

import static java.util.Objects.requireNonNull;

import io.evenkeel.core.plan.Source;
import io.evenkeel.core.plan.Source.Slice;
import io.evenkeel.engine.batch.Batch;
import io.evenkeel.engine.batch.KeyedSchema;
import io.evenkeel.spark.balance.RetryAnalysis;
import io.evenkeel.spark.columns.EvenkeelPack;
import io.evenkeel.spark.exchange.BatchShuffle;
import io.evenkeel.spark.exchange.ShuffleRead;
import io.evenkeel.spark.interop.Metrics;
import io.evenkeel.spark.interop.RetryCheck;
import io.evenkeel.spark.interop.Shuffle;
import io.evenkeel.spark.rdd.Gather;
import io.evenkeel.spark.rdd.PickedRdd;
import io.evenkeel.spark.rdd.PickedRdd.Pick;
import io.evenkeel.spark.rdd.SliceRdd;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.execution.SparkPlan;
import org.jspecify.annotations.Nullable;

/**
 * Turns the {@link Source}s of one side of a join, or of a window, into the partitions of an RDD.
 */
public final class SideReader {
  private final KeyedSchema schema;

  private final Function<List<Slice>, RDD<Batch>> slicer;

  /** Null for a shuffled side. */
  private final @Nullable RDD<Batch> upstream;

  /** Of the shuffle that materializes parts of {@link #upstream}. Most joins never ask for it. */
  private final Supplier<RetryCheck> retryCheck;

  private @Nullable RDD<Batch> stashed;

  private SideReader(
      KeyedSchema schema,
      Function<List<Slice>, RDD<Batch>> slicer,
      @Nullable RDD<Batch> upstream,
      Supplier<RetryCheck> retryCheck) {
    this.retryCheck = retryCheck;
    this.schema = schema;
    this.slicer = slicer;
    this.upstream = upstream;
  }

  public static SideReader of(BatchShuffle shuffle) {
    return new SideReader(shuffle.schema(), shuffle::read, null, () -> RetryCheck.CHECKSUM);
  }

  public static SideReader of(RDD<Batch> upstream, KeyedSchema schema) {
    return new SideReader(
        schema,
        slices -> {
          throw new IllegalStateException("A computed side has no slices");
        },
        upstream,
        () -> RetryCheck.INDETERMINATE);
  }

  /**
   * @param input one of our exchanges or an {@link EvenkeelInput}
   * @param schema of the latter
   */
  public static SideReader of(SparkPlan input, KeyedSchema schema) {
    // For a shuffle the rows are not used, but this is where AQE's reader posts its metrics.
    input.execute();
    return ShuffleRead.of(input)
        .map(read -> of(read.exchange().batches()))
        .orElseGet(() ->
            new SideReader(
                schema,
                slices -> StoredSide.read(input, schema, slices),
                EvenkeelPack.batchesOf(input),
                () -> RetryAnalysis.chooseForInternalShuffle(input)));
  }

  /** A source for each of such an input's partitions. */
  public static List<? extends Source> wholePartitionsOf(SparkPlan input) {
    Optional<ShuffleRead> read = ShuffleRead.of(input);
    return read.isPresent()
        ? read.get().exchange().wholeSlices(read.get().ranges())
        : Source.Upstream.each(input.execute().getNumPartitions());
  }

  public RDD<Batch> read(List<Source> sources) {
    return read(sources, null);
  }

  void stash(List<List<Integer>> groups, Metrics metrics) {
    if (!groups.isEmpty()) {
      stashed =
          SliceRdd.ofAll(
              Gather.groups(requireNonNull(upstream), groups, retryCheck.get(), metrics), schema);
    }
  }

  RDD<Batch> read(List<Source> sources, @Nullable Shuffle witnesses) {
    List<Slice> slices =
        sources.stream().filter(Slice.class::isInstance).map(Slice.class::cast).toList();
    RDD<Batch> own = upstream == null || !slices.isEmpty() ? slicer.apply(slices) : upstream;
    if (!sources.isEmpty() && slices.size() == sources.size()) {
      return own;
    }
    RDD<Batch> witnessed = witnesses == null ? null : SliceRdd.ofAll(witnesses, schema);
    List<Pick<Batch>> picks = new ArrayList<>();
    int nextSlice = 0;
    for (Source source : sources) {
      if (source instanceof Slice) {
        picks.add(new Pick<>(own, nextSlice++));
      } else if (source instanceof Source.Upstream part) {
        picks.add(new Pick<>(own, part.partition()));
      } else if (source instanceof Source.Stashed part) {
        picks.add(new Pick<>(requireNonNull(stashed), part.group()));
      } else if (source instanceof Source.Witnesses part) {
        picks.add(new Pick<>(requireNonNull(witnessed), part.group()));
      } else {
        picks.add(Pick.nothing());
      }
    }
    return PickedRdd.of(own.context(), picks, Batch.class);
  }
}

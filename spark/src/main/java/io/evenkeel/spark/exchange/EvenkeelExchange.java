package io.evenkeel.spark.exchange;

import io.evenkeel.core.plan.PartitionRange;
import io.evenkeel.core.plan.Source.Slice;
import io.evenkeel.engine.batch.Batch;
import io.evenkeel.engine.batch.BatchSource;
import io.evenkeel.engine.batch.ColumnKind;
import io.evenkeel.engine.batch.Combiner;
import io.evenkeel.engine.batch.Merge;
import io.evenkeel.spark.balance.RetryAnalysis;
import io.evenkeel.spark.columns.EvenkeelPack;
import io.evenkeel.spark.columns.PackedSchema;
import io.evenkeel.spark.columns.Unpacker;
import io.evenkeel.spark.interop.Expressions;
import io.evenkeel.spark.interop.JavaShuffleExchange;
import io.evenkeel.spark.interop.Metrics;
import io.evenkeel.spark.interop.Plans;
import io.evenkeel.spark.interop.Scala;
import io.evenkeel.spark.interop.Shuffle;
import io.evenkeel.spark.memory.TaskReservation;
import io.evenkeel.spark.rdd.MappedRdd;
import io.evenkeel.spark.rdd.PullIterator;
import io.evenkeel.spark.savings.PartitionCounts;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.plans.physical.HashPartitioning;
import org.apache.spark.sql.catalyst.plans.physical.Partitioning;
import org.apache.spark.sql.catalyst.plans.physical.SinglePartition$;
import org.apache.spark.sql.execution.ShufflePartitionSpec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.exchange.ShuffleExchangeExec;
import org.apache.spark.sql.execution.exchange.ShuffleOrigin;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.jspecify.annotations.Nullable;

/**
 * An exchange, by hash or to a single partition, that moves column batches, and counts rows and
 * frequent keys as it writes.
 *
 * <p>To Spark it is an ordinary exchange of rows with the same partitioning, so AQE may coalesce
 * it, reuse it, or put it under one of Spark's own operators. Our join reads the batches directly.
 *
 * <p>Rows with a NULL key go to one extra partition. Spark sees them as part of the partition where
 * it would have put them.
 */
public final class EvenkeelExchange extends JavaShuffleExchange {
  private static final long serialVersionUID = 1;
  public static final String MERGED_ROWS = "numMergedRows";
  public static final String SAVED_BLOCKS = "numSavedBlocks";

  private static final String DATA_SIZE = "dataSize";
  private static final String PARTITIONS = "numPartitions";

  private final Partitioning partitioning;
  private final ShuffleOrigin origin;
  private final List<Merge> merges;
  private final SparkPlan child;

  private transient @Nullable BatchShuffle batches;

  /**
   * @param merges for each column if rows may be merged, and otherwise empty
   * @param child a pack node as {@link #over} makes it
   */
  public EvenkeelExchange(
      Partitioning partitioning, ShuffleOrigin origin, List<Merge> merges, SparkPlan child) {
    super(partitioning, origin, merges, child);
    this.merges = merges;
    this.partitioning = partitioning;
    this.origin = origin;
    this.child = child;
  }

  public static EvenkeelExchange over(
      SparkPlan input, Partitioning partitioning, ShuffleOrigin origin) {
    List<Expression> extras = new ArrayList<>(schema(input, partitioning).derivedKeys());
    extras.add(
        partitioning instanceof HashPartitioning hashed
            ? Expressions.partitionHash(hashed)
            : Expressions.integer(0));
    return new EvenkeelExchange(partitioning, origin, List.of(), new EvenkeelPack(extras, input));
  }

  public EvenkeelExchange merging(List<Merge> newMerges) {
    EvenkeelExchange copy = new EvenkeelExchange(partitioning, origin, newMerges, child);
    copy.copyTagsFrom(this);
    return copy;
  }

  public List<Merge> merges() {
    return merges;
  }

  private PackedSchema packedSchema() {
    return schema(child, partitioning);
  }

  /** The partition to which Spark assigns a key that is all NULL. */
  public int nullKeyPartition() {
    return partitionOf(
        keysOf(partitioning).stream()
            .<Expression>map(key -> new Literal(null, key.dataType()))
            .toList());
  }

  /** The partition to which Spark assigns a key of constants. */
  public int partitionOf(List<Expression> key) {
    return key.isEmpty()
        ? 0
        : (int)
            new HashPartitioning(Scala.seq(key), numPartitions())
                .partitionIdExpression()
                .eval(null);
  }

  /** Made at the first call. Its statistics are ready when the stage is. */
  public synchronized BatchShuffle batches() {
    if (batches == null) {
      PackedSchema schema = packedSchema();
      int partitions = numPartitions();
      int nullKeyPartition = nullKeyPartition();
      SQLMetric dataSize = nodeMetrics().get(DATA_SIZE);
      MappedRdd.Observer<Batch> measureSize = batch -> dataSize.add(schema.rowFormatBytes(batch));
      RDD<Batch> packed = EvenkeelPack.batchesOf(child);
      batches =
          new BatchShuffle(
              merges.isEmpty() ? MappedRdd.peeking(packed, Batch.class, measureSize) : packed,
              schema.columns(),
              mapIndex ->
                  new SparkHashRouter(schema.columns().keyColumns(), partitions, nullKeyPartition),
              partitions,
              merges.isEmpty() ? null : createCombiner(schema, measureSize),
              RetryAnalysis.chooseForExchange(child),
              nodeMetrics());
      nodeMetrics().get(PARTITIONS).set(partitions);
      nodeMetrics().post(sparkContext(), PARTITIONS);
      if (PartitionCounts.wasChosen(this)) {
        nodeMetrics()
            .get(SAVED_BLOCKS)
            .set(
                (long) batches.shuffle().mappers()
                    * Math.max(0, conf().numShufflePartitions() - partitions));
        nodeMetrics().post(sparkContext(), SAVED_BLOCKS);
      }
    }
    return batches;
  }

  private MappedRdd.PartitionFunction<Batch, Batch> createCombiner(
      PackedSchema schema, MappedRdd.Observer<Batch> outputObserver) {
    // The derived keys and the hash follow from columns that must be equal.
    List<ColumnKind> kinds = new ArrayList<>(schema.columns().kinds());
    kinds.add(ColumnKind.LONG);
    List<Merge> all = new ArrayList<>(merges);
    all.addAll(Collections.nCopies(kinds.size() - merges.size(), Merge.EQUAL));
    SQLMetric mergedRows = nodeMetrics().get(MERGED_ROWS);
    return (input, partition, task) -> {
      Combiner combiner =
          new Combiner(
              PullIterator.sourceOf(input), kinds, all, TaskReservation.of(task), mergedRows::add);
      BatchSource observed =
          combiner.map(batch -> {
            outputObserver.accept(batch);
            return batch;
          });
      return new PullIterator<>(observed::next);
    };
  }

  /** All rows that Spark takes those partitions to hold. */
  public List<Slice> wholeSlices(List<PartitionRange> ranges) {
    int nullKeyPartition = nullKeyPartition();
    return ranges.stream()
        .map(range -> Slice.withNullKeys(range, numPartitions(), nullKeyPartition))
        .toList();
  }

  @Override
  public RDD<InternalRow> getShuffleRDD(ShufflePartitionSpec[] specs) {
    int nullKeyPartition = nullKeyPartition();
    return rows(
        Arrays.stream(specs)
            .map(spec ->
                PartitionSpecs.toSlice(
                    spec, range -> Slice.withNullKeys(range, numPartitions(), nullKeyPartition)))
            .toList());
  }

  @Override
  public RDD<InternalRow> doExecute() {
    return rows(wholeSlices(PartitionRange.eachOf(numPartitions())));
  }

  @Override
  public SparkPlan child() {
    return child;
  }

  @Override
  public Partitioning outputPartitioning() {
    return partitioning;
  }

  @Override
  public int numPartitions() {
    return partitioning.numPartitions();
  }

  @Override
  public ShuffleOrigin shuffleOrigin() {
    return origin;
  }

  @Override
  protected List<Object> shownArguments() {
    List<Object> arguments = new ArrayList<>(List.of(partitioning, origin));
    if (!merges.isEmpty()) {
      arguments.add("merges=" + merges.stream().map(Merge::kind).toList());
    }
    arguments.add("[plan_id=" + id() + "]");
    return arguments;
  }

  @Override
  protected Metrics createMetrics() {
    return new Metrics()
        .addSize(sparkContext(), DATA_SIZE, "data size")
        .addCount(sparkContext(), PARTITIONS, "number of partitions")
        .addCount(sparkContext(), MERGED_ROWS, "number of rows merged away")
        .addCount(sparkContext(), SAVED_BLOCKS, "number of shuffle blocks saved")
        .addShuffle(sparkContext());
  }

  @Override
  protected Shuffle shuffle() {
    return batches().shuffle();
  }

  @Override
  protected long[] visibleSizes(long[] writtenSizes) {
    long[] sizes = Arrays.copyOf(writtenSizes, numPartitions());
    sizes[nullKeyPartition()] += writtenSizes[numPartitions()];
    return sizes;
  }

  @Override
  protected long rowCount() {
    return nodeMetrics().rowsWritten().value();
  }

  @Override
  protected long rowFormatBytes() {
    return nodeMetrics().get(DATA_SIZE).value();
  }

  private RDD<InternalRow> rows(List<Slice> slices) {
    return Unpacker.rowsOf(batches().read(slices), Plans.output(child));
  }

  /** Whether it can stand in for one of Spark's exchanges. */
  public static boolean canReplace(ShuffleExchangeExec exchange) {
    Partitioning partitioning = exchange.outputPartitioning();
    return (partitioning instanceof HashPartitioning || partitioning instanceof SinglePartition$)
        && ShuffleRead.mayBeSplit(exchange.shuffleOrigin())
        && Expressions.areComparableByBytes(keysOf(partitioning), keysOf(partitioning));
  }

  /** In place of one of Spark's exchanges, over its own input or another. */
  public static EvenkeelExchange like(ShuffleExchangeExec exchange, SparkPlan input) {
    EvenkeelExchange ours = over(input, exchange.outputPartitioning(), exchange.shuffleOrigin());
    ours.copyTagsFrom(exchange);
    return ours;
  }

  private static List<Expression> keysOf(Partitioning partitioning) {
    return partitioning instanceof HashPartitioning hashed
        ? Scala.list(hashed.expressions())
        : List.of();
  }

  private static PackedSchema schema(SparkPlan input, Partitioning partitioning) {
    return PackedSchema.of(Plans.output(input), keysOf(partitioning));
  }
}

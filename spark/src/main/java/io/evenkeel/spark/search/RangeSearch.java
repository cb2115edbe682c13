package io.evenkeel.spark.search;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.evenkeel.core.join.Side;
import io.evenkeel.core.plan.JoinInput;
import io.evenkeel.core.plan.RangeCells;
import io.evenkeel.core.plan.RangeCuts;
import io.evenkeel.core.plan.RangePlanner;
import io.evenkeel.core.plan.SampledInterval;
import io.evenkeel.core.statistics.ExchangeStatistics;
import io.evenkeel.engine.batch.Batch;
import io.evenkeel.engine.batch.BatchCodec;
import io.evenkeel.engine.join.Matches;
import io.evenkeel.engine.range.CellRouter;
import io.evenkeel.engine.range.SampledAxis;
import io.evenkeel.spark.balance.Lineage;
import io.evenkeel.spark.balance.RetryAnalysis;
import io.evenkeel.spark.columns.EvenkeelPack;
import io.evenkeel.spark.columns.PackedSchema;
import io.evenkeel.spark.condition.RangeShape;
import io.evenkeel.spark.exchange.BatchShuffle;
import io.evenkeel.spark.interop.Expressions;
import io.evenkeel.spark.interop.Metrics;
import io.evenkeel.spark.interop.RetryCheck;
import io.evenkeel.spark.join.JoinAssembler;
import io.evenkeel.spark.join.JoinRecipe;
import io.evenkeel.spark.join.RowEstimates;
import io.evenkeel.spark.join.SideReader;
import io.evenkeel.spark.output.JoinConsumers;
import io.evenkeel.spark.rdd.Broadcasts;
import java.util.List;
import java.util.Optional;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.expressions.Expression;

/**
 * Runs a range join without a key.
 *
 * <ol>
 *   <li>Each side is written to local shuffle files as it comes, and sampled. So it is evaluated
 *       once. If one is much smaller, it alone is. It is then broadcast if it is small enough.
 *   <li>The axis is cut by the samples, and both sides are shuffled by cell.
 *   <li>Each task indexes some cells of one side, and searches that for the rows of the other.
 * </ol>
 */
final class RangeSearch {
  /** A side that Spark took for small, but is larger than this in memory, is shuffled after all. */
  private static final long MAX_BROADCAST_BYTES = 64 << 20;

  private final EvenkeelSearchJoin join;
  private final Metrics metrics;
  private final JoinRecipe recipe;
  private final RangeShape range;

  RangeSearch(EvenkeelSearchJoin join, Metrics metrics) {
    this.join = join;
    this.metrics = metrics;
    recipe =
        JoinRecipe.of(
            join.schema(Side.LEFT),
            join.schema(Side.RIGHT),
            join.condition(),
            join.tactics().join());
    range = requireNonNull(recipe.range());
  }

  RDD<Matches> run() {
    Side small =
        requireNonNullElse(
            join.tactics().smallSide(),
            estimatedRows(Side.LEFT) < estimatedRows(Side.RIGHT) ? Side.LEFT : Side.RIGHT);
    if (mayBroadcast(small)
        || RangeCuts.needOnly(estimatedRows(small), estimatedRows(small.other()))) {
      return startingWith(small);
    }
    SampledSide left = sampled(Side.LEFT, input(Side.LEFT));
    if (join.conf().exchangeReuseEnabled()
        && join.child(Side.LEFT).sameResult(join.child(Side.RIGHT))) {
      SampledSide right = sampled(Side.RIGHT, left.rows());
      BatchShuffle both = written(Side.RIGHT, right.rows());
      return cutByBoth(left, right, both, both);
    }
    SampledSide right = sampled(Side.RIGHT, input(Side.RIGHT));
    return cutByBoth(
        left, right, written(Side.LEFT, left.rows()), written(Side.RIGHT, right.rows()));
  }

  private RDD<Matches> startingWith(Side small) {
    SampledSide sample = sampled(small, input(small));
    BatchShuffle written = written(small, sample.rows());
    BatchShuffle.run(List.of(written));
    ExchangeStatistics measured = written.statistics();
    if (mayBroadcast(small) && measured.totalBytes() <= MAX_BROADCAST_BYTES) {
      return broadcast(small, written);
    }
    SampledSide other = sampled(small.other(), input(small.other()));
    if (RangeCuts.needOnly((double) measured.totalRows(), estimatedRows(small.other()))) {
      return cutByOne(small, sample, other, written);
    }
    BatchShuffle otherWritten = written(small.other(), other.rows());
    return cutByBoth(
        small.pick(sample, other),
        small.pick(other, sample),
        small.pick(written, otherWritten),
        small.pick(otherWritten, written));
  }

  /** A stream of few tasks is better shuffled over many, unless its order and tasks are stored. */
  private boolean mayBroadcast(Side side) {
    return join.broadcastsOtherSideOf(side.other())
        && (JoinConsumers.get(join).storesOrder()
            || 2 * input(side.other()).getNumPartitions() > join.tactics().limits().slots());
  }

  private RDD<Matches> broadcast(Side small, BatchShuffle written) {
    RDD<Batch> stream = input(small.other());
    RDD<Batch> copies =
        Broadcasts.repeat(written.readByMapper(), written.schema(), stream.getNumPartitions());
    return JoinAssembler.zipping(
        small.pick(copies, stream),
        small.pick(stream, copies),
        recipe,
        join.joinOutput(),
        small,
        metrics);
  }

  /** The other side goes straight to its cells, and is sampled on the way. */
  private RDD<Matches> cutByOne(
      Side side, SampledSide sample, SampledSide otherSample, BatchShuffle written) {
    Side other = side.other();
    SampledAxis ofOne = axis(side.pick(sample, otherSample), side.pick(otherSample, sample));
    int[] ranks =
        RangeCuts.ofSmallSide(
            intervals(ofOne, side), estimatedRows(other), join.tactics().limits());
    byte[] cuts = ofOne.valuesAt(ranks);
    BatchShuffle cells = ranks.length == 0 ? written : byCell(side, written.readByMapper(), cuts);
    BatchShuffle otherCells =
        ranks.length == 0
            ? written(other, otherSample.rows())
            : byCell(other, otherSample.rows(), cuts);
    BatchShuffle.run(List.of(cells, otherCells));
    SampledAxis axis = axis(side.pick(sample, otherSample), side.pick(otherSample, sample));
    return searched(
        axis, axis.ranksOf(cuts), side.pick(cells, otherCells), side.pick(otherCells, cells));
  }

  private RDD<Matches> cutByBoth(
      SampledSide leftSample, SampledSide rightSample, BatchShuffle left, BatchShuffle right) {
    BatchShuffle.run(List.of(left, right));
    SampledAxis axis = axis(leftSample, rightSample);
    int[] ranks =
        RangeCuts.of(
            intervals(axis, Side.LEFT), intervals(axis, Side.RIGHT), join.tactics().limits());
    if (ranks.length == 0) {
      return searched(axis, ranks, left, right);
    }
    byte[] cuts = axis.valuesAt(ranks);
    BatchShuffle leftCells = byCell(Side.LEFT, left.readByMapper(), cuts);
    boolean alike = left.equals(right) && boundsOf(Side.LEFT).equals(boundsOf(Side.RIGHT));
    BatchShuffle rightCells = alike ? leftCells : byCell(Side.RIGHT, right.readByMapper(), cuts);
    BatchShuffle.run(List.of(leftCells, rightCells));
    return searched(axis, ranks, leftCells, rightCells);
  }

  private RDD<Matches> searched(
      SampledAxis axis, int[] cuts, BatchShuffle left, BatchShuffle right) {
    RangePlanner planner =
        new RangePlanner(
            join.joinOutput(),
            intervals(axis, Side.LEFT),
            intervals(axis, Side.RIGHT),
            cuts,
            join.tactics().limits());
    return new JoinAssembler(SideReader.of(left), SideReader.of(right), recipe, metrics)
        .assemble(planner.layOut(describe(Side.LEFT, left), describe(Side.RIGHT, right)));
  }

  private SampledAxis axis(SampledSide left, SampledSide right) {
    return new SampledAxis(range.kind(), left.samples(), right.samples());
  }

  private double estimatedRows(Side side) {
    return RowEstimates.of(join.child(side));
  }

  private SampledSide sampled(Side side, RDD<Batch> rows) {
    return new SampledSide(rows, side, range, join.schema(side));
  }

  private BatchShuffle written(Side side, RDD<Batch> rows) {
    return BatchShuffle.materialize(
        rows, join.schema(side).columns(), chooseRetryCheck(side), metrics);
  }

  private RetryCheck chooseRetryCheck(Side side) {
    return RetryAnalysis.chooseForInternalShuffle(join.child(side));
  }

  private BatchShuffle byCell(Side side, RDD<Batch> rows, byte[] cuts) {
    RangeShape shape = range;
    PackedSchema schema = join.schema(side);
    return new BatchShuffle(
        rows,
        schema.columns(),
        mapIndex -> new CellRouter(shape.kind(), cuts, shape.newBounds(side, schema.output())),
        new RangeCells(BatchCodec.rowCount(cuts) + 1).count(),
        chooseRetryCheck(side),
        metrics);
  }

  private List<SampledInterval> intervals(SampledAxis axis, Side side) {
    return axis.intervals(side, range.low(side).isPresent(), range.high(side).isPresent());
  }

  /** A side's ends by position, so that they compare equal between the sides of a self-join. */
  private List<Optional<Expression>> boundsOf(Side side) {
    return List.of(range.low(side), range.high(side)).stream()
        .map(end ->
            end.map(value -> Expressions.bind(value, join.schema(side).output()).canonicalized()))
        .toList();
  }

  private JoinInput.Shuffled describe(Side side, BatchShuffle rows) {
    return new JoinInput.Shuffled(
        rows.statistics(),
        JoinInput.Shuffled.NO_PARTITION,
        Lineage.isReproducible(join.child(side)));
  }

  private RDD<Batch> input(Side side) {
    return EvenkeelPack.batchesOf(join.child(side));
  }
}

package io.evenkeel.spark.search;

import static java.util.Objects.requireNonNull;

import io.evenkeel.core.join.JoinOutput;
import io.evenkeel.core.join.Side;
import io.evenkeel.core.plan.CrossPlanner;
import io.evenkeel.core.plan.CrossPlanner.Meeting;
import io.evenkeel.core.plan.JoinHints;
import io.evenkeel.core.plan.JoinInput;
import io.evenkeel.core.plan.JoinLayout;
import io.evenkeel.core.plan.JoinNode;
import io.evenkeel.core.plan.Residual;
import io.evenkeel.core.plan.Source;
import io.evenkeel.core.plan.Source.Slice;
import io.evenkeel.core.plan.StagePlanner;
import io.evenkeel.engine.batch.Batch;
import io.evenkeel.engine.join.Matches;
import io.evenkeel.spark.balance.Lineage;
import io.evenkeel.spark.condition.KeyAlternatives.JoinKeys;
import io.evenkeel.spark.exchange.BatchShuffle;
import io.evenkeel.spark.exchange.ExchangeCensus;
import io.evenkeel.spark.interop.Metrics;
import io.evenkeel.spark.interop.Plans;
import io.evenkeel.spark.join.JoinAssembler;
import io.evenkeel.spark.join.JoinRecipe;
import io.evenkeel.spark.join.SideReader;
import io.evenkeel.spark.rdd.PickedRdd;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.rdd.RDD;

/**
 * Runs an OR of equalities, or a NOT IN, as several hash joins that are balanced like any other.
 */
final class HashSearch {
  /** Any partition will do to read the NULL keys with. */
  private static final int WITH_NULL_KEYS = 0;

  private final EvenkeelSearchJoin join;
  private final Metrics metrics;
  private final int keyCount;
  private final boolean reproducible;
  private final HashedSide left;
  private final HashedSide right;
  private final ExchangeCensus census = new ExchangeCensus();

  HashSearch(EvenkeelSearchJoin join, Metrics metrics) {
    this.join = join;
    this.metrics = metrics;
    List<JoinKeys> keys =
        join.tactics()
            .method()
            .keys(
                join.condition(),
                Plans.output(join.child(Side.LEFT)),
                Plans.output(join.child(Side.RIGHT)));
    keyCount = keys.size();
    reproducible = Lineage.isReproducible(join);
    left =
        new HashedSide(
            join.child(Side.LEFT), keys, Side.LEFT, join.tactics().partitions(), metrics);
    right =
        new HashedSide(
            join.child(Side.RIGHT), keys, Side.RIGHT, join.tactics().partitions(), metrics);
  }

  /**
   * A pair is emitted by the join on the first key that is equal in it. A judged side goes through
   * the keys in turn, and each join passes on only the rows that it could not match.
   */
  RDD<Matches> runOr() {
    if (!shuffleByFirstKey()) {
      return testAllPairs();
    }
    BatchShuffle.run(
        IntStream.range(1, keyCount)
            .boxed()
            .flatMap(key -> Stream.of(left.by(key), right.by(key)))
            .toList());
    JoinOutput output = join.joinOutput();
    List<RDD<Matches>> parts = new ArrayList<>();
    for (int key = 0; key < keyCount && output.emitsAllPairs(); key++) {
      JoinRecipe recipe = recipe(key).after(left.keysBefore(key), right.keysBefore(key));
      parts.add(
          new Step(left.by(key), right.by(key), recipe, WITH_NULL_KEYS).emit(JoinOutput.INNER));
    }
    for (Side side : Side.values()) {
      if (output.judges(side)) {
        judge(side, output.onlyJudging(side), parts);
      }
    }
    return PickedRdd.concat(parts, Matches.class);
  }

  /**
   * A left row without NULLs is dropped if the right side has its key, or else a row with NULLs
   * that matches it. A left row with NULLs must be tested against the whole right side. Either
   * search stops at the first match, which for a key of one column is the first row.
   */
  RDD<Matches> runNotIn() {
    if (!shuffleByFirstKey()) {
      return testAllPairs();
    }
    Step byKey = new Step(left.by(0), right.by(0), recipe(0), JoinInput.Shuffled.NO_PARTITION);
    RDD<Batch> keyless = byKey.unmatchedRowsOf(Side.LEFT);
    int tasks = keyless.getNumPartitions();
    Slice rightNulls = Slice.whole(byKey.rightRows.nullKeys());
    double rowsPerTask = byKey.leftRows.rows(byKey.leftRows.everything()) / tasks;
    JoinLayout againstNulls =
        JoinLayout.zipping(
            Source.Upstream.each(tasks),
            Collections.nCopies(tasks, rightNulls),
            JoinOutput.LEFT_ANTI,
            byKey.rightRows.rows(rightNulls) < rowsPerTask ? Side.RIGHT : Side.LEFT);
    return PickedRdd.concat(
        List.of(
            new JoinAssembler(
                    SideReader.of(keyless, left.by(0).schema()),
                    SideReader.of(right.by(0)),
                    recipeWithoutKey(),
                    metrics)
                .assemble(againstNulls),
            cross(Slice.whole(byKey.leftRows.nullKeys()), 0)),
        Matches.class);
  }

  private void judge(Side side, JoinOutput verdicts, List<RDD<Matches>> parts) {
    HashedSide judged = side.pick(left, right);
    BatchShuffle unmatched = judged.by(0);
    for (int key = 0; key < keyCount; key++) {
      BatchShuffle others = side.pick(right, left).by(key);
      Step step =
          new Step(
              side.pick(unmatched, others),
              side.pick(others, unmatched),
              recipe(key),
              WITH_NULL_KEYS);
      if (key == keyCount - 1) {
        parts.add(step.emit(verdicts));
      } else {
        if (verdicts.emitsPairs()) {
          parts.add(step.emit(JoinOutput.onePartnerFor(side)));
        }
        unmatched = judged.shuffle(step.unmatchedRowsOf(side), key + 1);
        BatchShuffle.run(List.of(unmatched));
      }
    }
  }

  /** Returns false if a key raised an error. Only the condition can say whether Spark would. */
  private boolean shuffleByFirstKey() {
    BatchShuffle.run(List.of(left.by(0), right.by(0)));
    return !left.hasFailedKeys() && !right.hasFailedKeys();
  }

  private RDD<Matches> testAllPairs() {
    JoinInput.Shuffled leftRows = describe(left.by(0), WITH_NULL_KEYS);
    double pairs =
        (double) leftRows.statistics().totalRows() * (double) right.by(0).statistics().totalRows();
    return cross(leftRows.everything(), pairs);
  }

  /** Joins some left rows with all right rows, by the condition alone. */
  private RDD<Matches> cross(Slice leftSlice, double pairs) {
    JoinInput.Shuffled rightRows = describe(right.by(0), WITH_NULL_KEYS);
    JoinLayout layout =
        new CrossPlanner(describe(left.by(0), WITH_NULL_KEYS), rightRows, join.tactics().limits())
            .layOut(
                List.of(new Meeting(leftSlice, rightRows.everything(), join.joinOutput(), pairs)));
    return new JoinAssembler(
            SideReader.of(left.by(0)), SideReader.of(right.by(0)), recipeWithoutKey(), metrics)
        .assemble(layout);
  }

  private JoinRecipe recipe(int key) {
    return JoinRecipe.of(
        left.schema(key), right.schema(key), join.condition(), join.tactics().join());
  }

  private JoinRecipe recipeWithoutKey() {
    return JoinRecipe.of(
        left.schema(0).withKeys(0, 0),
        right.schema(0).withKeys(0, 0),
        join.condition(),
        join.tactics().join());
  }

  private JoinInput.Shuffled describe(BatchShuffle rows, int nullKeyPartition) {
    return census.describe(rows, nullKeyPartition, reproducible);
  }

  /** A hash join of two finished shuffles. */
  private final class Step {
    private final JoinInput.Shuffled leftRows;
    private final JoinInput.Shuffled rightRows;
    private final JoinAssembler assembler;

    Step(BatchShuffle ofLeft, BatchShuffle ofRight, JoinRecipe recipe, int nullKeyPartition) {
      leftRows = describe(ofLeft, nullKeyPartition);
      rightRows = describe(ofRight, nullKeyPartition);
      assembler = new JoinAssembler(SideReader.of(ofLeft), SideReader.of(ofRight), recipe, metrics);
    }

    RDD<Matches> emit(JoinOutput output) {
      return assembler.assemble(layOut(output));
    }

    RDD<Batch> unmatchedRowsOf(Side side) {
      return assembler.assembleRowsOf(side, layOut(JoinOutput.FULL_OUTER.onlyJudging(side)));
    }

    private JoinLayout layOut(JoinOutput output) {
      // The condition mostly just repeats the key, so a judged row is settled by its first partner.
      JoinNode node =
          new JoinNode(
              output, Residual.NONE, leftRows, rightRows, Optional.empty(), JoinHints.NONE);
      StagePlanner planner =
          new StagePlanner(
              node, leftRows.statistics().partitions(), join.tactics().limits(), census);
      return requireNonNull(planner.layOut(planner.evenRanges()).get(node));
    }
  }
}

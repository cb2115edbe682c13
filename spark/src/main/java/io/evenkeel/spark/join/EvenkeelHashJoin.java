package io.evenkeel.spark.join;

import io.evenkeel.core.decision.Reason;
import io.evenkeel.core.join.JoinOutput;
import io.evenkeel.core.join.Side;
import io.evenkeel.core.plan.JoinLayout;
import io.evenkeel.engine.join.Matches;
import io.evenkeel.spark.hints.Hints;
import io.evenkeel.spark.interop.Expressions;
import io.evenkeel.spark.interop.Metrics;
import io.evenkeel.spark.interop.Scala;
import io.evenkeel.spark.output.JoinConsumers;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.JoinType;
import org.apache.spark.sql.catalyst.plans.physical.Distribution;
import org.apache.spark.sql.catalyst.plans.physical.Partitioning;
import org.apache.spark.sql.catalyst.plans.physical.PartitioningCollection;
import org.apache.spark.sql.catalyst.plans.physical.UnknownPartitioning;
import org.apache.spark.sql.execution.SparkPlan;
import org.jspecify.annotations.Nullable;

/**
 * A shuffled equi-join that hashes column batches, spills, and splits its skewed partitions. Each
 * child is one of our exchanges, or an {@link EvenkeelInput}.
 */
public final class EvenkeelHashJoin extends EvenkeelKeyedJoin {
  private static final long serialVersionUID = 1;

  private final transient @Nullable JoinLayout layout;
  private transient volatile @Nullable Partitioning partitioning;

  /**
   * @param layout null until the inputs are complete, and wherever Spark keeps the stage's
   *     partitions as they are; the join then runs one task for each
   */
  public EvenkeelHashJoin(
      List<Expression> leftKeys,
      List<Expression> rightKeys,
      JoinType joinType,
      @Nullable Expression condition,
      JoinTactics tactics,
      @Nullable JoinLayout layout,
      SparkPlan left,
      SparkPlan right) {
    super(
        new EquiJoin(leftKeys, rightKeys, joinType, condition),
        tactics,
        leftKeys,
        rightKeys,
        joinType,
        condition,
        tactics,
        layout,
        left,
        right);

    this.layout = layout;
  }

  @Override
  public Reason reason() {
    return layout().map(JoinLayout::reason).orElse(Reason.HASH_JOIN);
  }

  public Optional<JoinLayout> layout() {
    return Optional.ofNullable(layout);
  }

  public EvenkeelHashJoin withLayout(@Nullable JoinLayout newLayout) {
    EvenkeelHashJoin copy =
        new EvenkeelHashJoin(
            keys(Side.LEFT),
            keys(Side.RIGHT),
            joinType(),
            condition(),
            tactics,
            newLayout,
            child(Side.LEFT),
            child(Side.RIGHT));
    copy.copyTagsFrom(this);
    return copy;
  }

  @Override
  public String nodeName() {
    return super.nodeName() + (isSplit() ? "(skew=true)" : "");
  }

  @Override
  protected List<Distribution> requiredDistributions() {
    // A split layout says itself where each task's rows come from.
    return isSplit()
        ? super.requiredDistributions()
        : List.of(
            Expressions.clusteredBy(keys(Side.LEFT)), Expressions.clusteredBy(keys(Side.RIGHT)));
  }

  /** Memoized, since Spark asks each join of a chain, and each asks those below it. */
  @Override
  public Partitioning outputPartitioning() {
    Partitioning result = partitioning;
    if (result == null) {
      result = derivePartitioning();
      partitioning = result;
    }
    return result;
  }

  private Partitioning derivePartitioning() {
    if (layout != null && layout.scattersKeys()) {
      return new UnknownPartitioning(layout.tasks().size());
    }

    // A side's partitioning survives if the join emits that side, and never pads it with NULLs.
    JoinOutput output = joinOutput();
    Partitioning left = child(Side.LEFT).outputPartitioning();
    List<Partitioning> kept = new ArrayList<>();
    if (!output.emitsUnmatched(Side.RIGHT)) {
      kept.add(left);
    }
    if (output.emitsAllPairs() && !output.emitsUnmatched(Side.LEFT)) {
      kept.add(child(Side.RIGHT).outputPartitioning());
    }
    // An input that was split has been put together again here, and says nothing of the result.
    int partitions = layout == null ? left.numPartitions() : layout.tasks().size();
    kept.removeIf(side -> layout != null && side.numPartitions() != partitions);
    return switch (kept.size()) {
      case 0 -> new UnknownPartitioning(partitions);
      case 1 -> kept.get(0);
      default -> new PartitioningCollection(Scala.seq(kept));
    };
  }

  @Override
  protected Metrics createMetrics() {
    Metrics metrics = super.createMetrics();
    return layout != null && layout.shufflesAgain() ? metrics.addShuffle(sparkContext()) : metrics;
  }

  @Override
  protected RDD<Matches> findMatches(Metrics metrics) {
    return new JoinAssembler(reader(Side.LEFT), reader(Side.RIGHT), recipe(), metrics)
        .assemble(layout().orElseGet(this::oneTaskForEachPartition), sortsInputs());
  }

  /** Whether it replaces a sort-merge join whose key order makes the stored result smaller. */
  public boolean sortsInputs() {
    return JoinConsumers.get(this).storesOrder();
  }

  private boolean isSplit() {
    return layout != null && layout.isSplit();
  }

  private SideReader reader(Side side) {
    return SideReader.of(child(side), schema(side).columns());
  }

  private JoinLayout oneTaskForEachPartition() {
    Side smaller =
        RowEstimates.of(child(Side.LEFT)) < RowEstimates.of(child(Side.RIGHT))
            ? Side.LEFT
            : Side.RIGHT;
    return JoinLayout.zipping(
        SideReader.wholePartitionsOf(child(Side.LEFT)),
        SideReader.wholePartitionsOf(child(Side.RIGHT)),
        joinOutput(),
        Hints.buildSide(this).orElse(smaller));
  }
}

package io.evenkeel.doctor.run;

import io.evenkeel.core.join.Side;
import io.evenkeel.doctor.history.SparkSettings;
import io.evenkeel.doctor.plan.Join;
import io.evenkeel.doctor.plan.Metric;
import io.evenkeel.doctor.plan.PlanNode;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.ToLongFunction;

/** One join, with what it read and produced in each task of its stage. */
public final class JoinRun {
  private final QueryRun query;
  private final Join join;
  private final StageRun stage;
  private final InputRun left;
  private final InputRun right;
  private final Series output;
  private final Optional<Skew> skew;

  JoinRun(QueryRun query, Join join, StageRun stage) {
    this.query = query;
    this.join = join;
    this.stage = stage;
    left = new InputRun(query, stage, join.node(), join.input(Side.LEFT));
    right = new InputRun(query, stage, join.node(), join.input(Side.RIGHT));
    output = stage.series(join.node(), Metric.OUTPUT_ROWS);
    skew = Skew.among(stage, List.of(left, right), output, query.query().settings());
  }

  public QueryRun query() {
    return query;
  }

  public SparkSettings settings() {
    return query.query().settings();
  }

  public Join join() {
    return join;
  }

  public StageRun stage() {
    return stage;
  }

  public InputRun input(Side side) {
    return side.pick(left, right);
  }

  public Series output() {
    return output;
  }

  /** Known once every task has finished, unless a LIMIT may have stopped them early. */
  public OptionalLong outputRows() {
    boolean isLimited = join.node().consumersInStage().stream().anyMatch(PlanNode::isLimit);
    return !isLimited
            && !query.isScattered(join.node(), Metric.OUTPUT_ROWS)
            && stage.stage().isComplete()
            && join.node().metricId(Metric.OUTPUT_ROWS).isPresent()
        ? OptionalLong.of(output.sum())
        : OptionalLong.empty();
  }

  /** The side that takes more memory, or unless both are shuffled, that streams more rows. */
  public Side largerSide() {
    ToLongFunction<InputRun> size =
        input -> shufflesBothSides() ? input.exchanged(Metric.DATA_SIZE) : 0;
    Comparator<InputRun> bySize =
        Comparator.comparingLong(size).thenComparingLong(input -> input.rows().sum());
    return bySize.compare(left, right) >= 0 ? Side.LEFT : Side.RIGHT;
  }

  public boolean shufflesBothSides() {
    return left.isPlainShuffle() && right.isPlainShuffle();
  }

  public Optional<Skew> skew() {
    return skew;
  }
}

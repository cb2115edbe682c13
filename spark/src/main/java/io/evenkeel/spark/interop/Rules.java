package io.evenkeel.spark.interop;

import java.util.List;
import java.util.function.BiFunction;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.catalyst.trees.TreeNode;
import org.apache.spark.sql.execution.ColumnarRule;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.adaptive.AQEShuffleReadRule;
import org.apache.spark.sql.execution.exchange.ShuffleOrigin;
import scala.collection.immutable.Seq;

/** Hooks Java functions into Spark's planning. The methods are in the order in which they run. */
public final class Rules {
  /** A rewrite of a plan. */
  public interface PlanRule<P> extends BiFunction<SparkSession, P, P> {}

  private final SparkSessionExtensions extensions;

  public Rules(SparkSessionExtensions extensions) {
    this.extensions = extensions;
  }

  /** Runs in the analyzer, until the plan stops changing. */
  public void whileResolving(String name, PlanRule<LogicalPlan> rule) {
    extensions.injectResolutionRule(session -> new Adapter<>(name, session, rule));
  }

  /**
   * Runs once, after constants are folded and filters pushed down, and before joins are ordered.
   */
  public void afterOperatorRules(String name, PlanRule<LogicalPlan> rule) {
    extensions.injectPreCBORule(session -> new Adapter<>(name, session, rule));
  }

  /** Runs on each of AQE's plans, before exchanges and sorts are added. */
  public void afterStrategies(String name, PlanRule<SparkPlan> rule) {
    extensions.injectQueryPostPlannerStrategyRule(session -> new Adapter<>(name, session, rule));
  }

  /** Runs on each of AQE's plans, also those that it discards, before stages are made. */
  public void beforeStages(String name, PlanRule<SparkPlan> rule) {
    extensions.injectQueryStagePrepRule(session -> new Adapter<>(name, session, rule));
  }

  /**
   * Runs once for each stage, when its inputs are complete. Spark drops the result if it breaks a
   * required distribution, and skips the rule where the stage's partitions must stay as they are.
   */
  public void onStage(String name, PlanRule<SparkPlan> rule) {
    extensions.injectQueryStageOptimizerRule(session -> new ValidatedAdapter(name, session, rule));
  }

  /** Like {@link #onStage}, but never skipped. The rule must keep every required distribution. */
  public void onEveryStage(String name, PlanRule<SparkPlan> rule) {
    extensions.injectQueryStageOptimizerRule(session -> new Adapter<>(name, session, rule));
  }

  /**
   * Both run on each stage and on each whole query, with or without AQE: one before Spark adds the
   * conversions between rows and column batches, and one after, just before code is generated.
   */
  public void aroundTransitions(
      String name, PlanRule<SparkPlan> before, PlanRule<SparkPlan> after) {
    extensions.injectColumnar(session ->
        new ColumnarRule() {
          @Override
          public Rule<SparkPlan> preColumnarTransitions() {
            return new Adapter<>(name, session, before);
          }

          @Override
          public Rule<SparkPlan> postColumnarTransitions() {
            return new Adapter<>(name, session, after);
          }
        });
  }

  private static class Adapter<P extends TreeNode<P>> extends Rule<P> {
    private final String name;
    private final SparkSession session;
    private final PlanRule<P> rule;

    Adapter(String name, SparkSession session, PlanRule<P> rule) {
      this.name = name;
      this.session = session;
      this.rule = rule;
    }

    @Override
    public String ruleName() {
      return name;
    }

    @Override
    public P apply(P plan) {
      return rule.apply(session, plan);
    }
  }

  private static final class ValidatedAdapter extends Adapter<SparkPlan>
      implements AQEShuffleReadRule {
    ValidatedAdapter(String name, SparkSession session, PlanRule<SparkPlan> rule) {
      super(name, session, rule);
    }

    @Override
    public Seq<ShuffleOrigin> supportedShuffleOrigins() {
      return Scala.seq(List.of());
    }
  }
}

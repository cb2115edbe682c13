package io.evenkeel.spark.combine;

import io.evenkeel.core.settings.Mode;
import io.evenkeel.core.settings.Setting;
import io.evenkeel.core.settings.Settings;
import io.evenkeel.spark.exchange.EvenkeelExchange;
import io.evenkeel.spark.interop.Plans;
import io.evenkeel.spark.interop.Scala;
import io.evenkeel.spark.join.EquiJoin;
import io.evenkeel.spark.savings.Sharing;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.aggregate.BaseAggregateExec;
import org.apache.spark.sql.execution.exchange.Exchange;

/**
 * Has our exchanges merge the rows that nothing above them tells apart: on the right of a semi,
 * anti or existence join, and below an aggregate of sums, minima and maxima. No column changes its
 * type or meaning, so the operators above stay as they are, and merging may stop at any row.
 *
 * <pre>
 * HashAggregate sum(amount) by country
 * +- EvenkeelHashJoin
 *    :- EvenkeelExchange merges=[EQUAL, SUM]
 *    :  +- Scan [user, amount]
 *    +- EvenkeelExchange
 *       +- Scan [user, country]
 * </pre>
 */
public final class CombineBeforeShuffle {
  private final Settings settings;
  private final Sharing sharing;

  /** What an aggregate or a join tolerates in the node that has been reached. */
  private record Offer(SparkPlan consumer, Tolerance tolerance) {}

  private CombineBeforeShuffle(SparkPlan plan, Settings settings) {
    this.settings = settings;
    sharing = new Sharing(plan);
  }

  public static SparkPlan apply(SparkPlan plan, Settings settings) {
    return settings.get(Setting.MODE) == Mode.ON
        ? new CombineBeforeShuffle(plan, settings).visit(plan, Optional.empty())
        : plan;
  }

  private SparkPlan visit(SparkPlan node, Optional<Offer> offer) {
    List<SparkPlan> children = Plans.children(node);
    List<Optional<Offer>> offers =
        IntStream.range(0, children.size()).mapToObj(child -> below(node, offer, child)).toList();
    SparkPlan visited =
        node.withNewChildren(
            Scala.seq(
                IntStream.range(0, children.size())
                    .mapToObj(child -> visit(children.get(child), offers.get(child)))
                    .toList()));
    return visited instanceof EvenkeelExchange exchange
        ? offers
            .get(0)
            .flatMap(below -> below.tolerance().mergesOf(Plans.output(exchange)))
            .map(exchange::merging)
            .orElse(exchange)
        : visited;
  }

  private Optional<Offer> below(SparkPlan node, Optional<Offer> offer, int child) {
    if (!Plans.isDeterministic(node)) {
      return Optional.empty();
    }
    if (node instanceof BaseAggregateExec aggregate) {
      return Tolerance.of(aggregate)
          .filter(any -> settings.get(Setting.EARLY_AGGREGATE))
          .map(tolerance -> new Offer(node, tolerance));
    }
    if (child == 1
        && EquiJoin.in(node).filter(join -> !join.output().emitsAllPairs()).isPresent()) {
      return Optional.of(new Offer(node, Tolerance.DUPLICATES))
          .filter(any -> settings.get(Setting.DEDUPLICATE));
    }
    return offer
        .filter(above -> !(node instanceof Exchange) || sharing.isOnlyFor(node, above.consumer()))
        .flatMap(above ->
            above
                .tolerance()
                .below(node, child)
                .map(tolerance -> new Offer(above.consumer(), tolerance)));
  }
}

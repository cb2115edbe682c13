package io.evenkeel.spark.savings;

import io.evenkeel.core.decision.Reason;
import io.evenkeel.core.join.Side;
import io.evenkeel.spark.exchange.EvenkeelExchange;
import io.evenkeel.spark.filter.EvenkeelKeyFilter;
import io.evenkeel.spark.interop.Plans;
import io.evenkeel.spark.join.EquiJoin;
import io.evenkeel.spark.join.EvenkeelHashJoin;
import io.evenkeel.spark.output.EvenkeelRestoreOrder;
import io.evenkeel.spark.search.EvenkeelSearchJoin;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import org.apache.spark.sql.execution.InputAdapter;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.adaptive.AQEShuffleReadExec;
import org.apache.spark.sql.execution.adaptive.BroadcastQueryStageExec;
import org.apache.spark.sql.execution.adaptive.ExchangeQueryStageExec;
import org.apache.spark.sql.execution.adaptive.ShuffleQueryStageExec;

/** Reads from a join and its inputs what was done so that less data moves or is stored. */
public final class Savings {
  /** Kept from one join to the next, since each has all the lower ones among its inputs. */
  private final IdentityHashMap<SparkPlan, List<EvenkeelKeyFilter>> filtersUnder =
      new IdentityHashMap<>();

  public List<Reason> of(SparkPlan join) {
    Set<Reason> savings = EnumSet.noneOf(Reason.class);
    for (Side side : Side.values()) {
      SparkPlan input = stageOf(Plans.child(join, side));
      if (input instanceof ExchangeQueryStageExec stage) {
        savings.addAll(ofStage(stage, side, join));
        if (filtersUnder(Plans.child(join, side.other())).stream()
            .anyMatch(filter -> filter.source().isFrom(stage))) {
          savings.add(Reason.KEY_FILTER);
        }
      }
    }
    if ((join instanceof EvenkeelHashJoin hashed && hashed.sortsInputs())
        || (join instanceof EvenkeelSearchJoin search
            && EvenkeelRestoreOrder.isNeededFor(search))) {
      savings.add(Reason.ORDER_RESTORED);
    }
    return List.copyOf(savings);
  }

  private List<EvenkeelKeyFilter> filtersUnder(SparkPlan node) {
    List<EvenkeelKeyFilter> filters = filtersUnder.get(node);
    if (filters == null) {
      Set<EvenkeelKeyFilter> found = Collections.newSetFromMap(new IdentityHashMap<>());
      if (node instanceof EvenkeelKeyFilter filter) {
        found.add(filter);
      }
      for (SparkPlan input : Plans.inputs(node)) {
        found.addAll(filtersUnder(input));
      }
      filters = List.copyOf(found);
      filtersUnder.put(node, filters);
    }
    return filters;
  }

  /** Whether the node is a broadcast of rows that one of our exchanges has measured. */
  static boolean isMeasuredBroadcast(SparkPlan node) {
    return node instanceof BroadcastQueryStageExec stage
        && stageOf(Sizes.bodyOf(stage).children().head()) instanceof ShuffleQueryStageExec shuffled
        && shuffled.shuffle() instanceof EvenkeelExchange;
  }

  private static List<Reason> ofStage(ExchangeQueryStageExec stage, Side side, SparkPlan join) {
    List<Reason> savings = new ArrayList<>();
    if (isMeasuredBroadcast(stage)) {
      savings.add(Reason.MEASURED_BROADCAST);
    }
    if (PartitionCounts.wasChosen(Sizes.bodyOf(stage))) {
      savings.add(Reason.PARTITIONS_CHOSEN);
    }
    if (Sizes.bodyOf(stage) instanceof EvenkeelExchange exchange
        && exchange.longMetric(EvenkeelExchange.MERGED_ROWS).value() > 0) {
      boolean onlyTested =
          side == Side.RIGHT
              && EquiJoin.in(join).filter(shape -> !shape.output().emitsAllPairs()).isPresent();
      savings.add(onlyTested ? Reason.DEDUPLICATED : Reason.AGGREGATED_EARLY);
    }
    return savings;
  }

  private static SparkPlan stageOf(SparkPlan input) {
    return input instanceof AQEShuffleReadExec || input instanceof InputAdapter
        ? stageOf(input.children().head())
        : input;
  }
}

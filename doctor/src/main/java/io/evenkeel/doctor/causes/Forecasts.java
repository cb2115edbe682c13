package io.evenkeel.doctor.causes;

import io.evenkeel.core.decision.Reason;
import io.evenkeel.core.join.Side;
import io.evenkeel.core.plan.JoinLayout;
import io.evenkeel.core.plan.PlannerLimits;
import io.evenkeel.core.plan.SavingsPlanner;
import io.evenkeel.core.plan.SizeSkew;
import io.evenkeel.core.plan.SpreadPlanner;
import io.evenkeel.core.settings.Setting;
import io.evenkeel.doctor.diagnosis.Forecast;
import io.evenkeel.doctor.diagnosis.Units;
import io.evenkeel.doctor.history.LoggedDecision;
import io.evenkeel.doctor.history.Query;
import io.evenkeel.doctor.history.SparkSettings;
import io.evenkeel.doctor.plan.ConditionShape;
import io.evenkeel.doctor.plan.Join;
import io.evenkeel.doctor.plan.JoinType;
import io.evenkeel.doctor.plan.Metric;
import io.evenkeel.doctor.plan.PlanNode;
import io.evenkeel.doctor.plan.WindowCoverage;
import io.evenkeel.doctor.run.InputRun;
import io.evenkeel.doctor.run.JoinRun;
import io.evenkeel.doctor.run.Skew;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.stream.IntStream;

/** Says what Evenkeel did with an operator, or else what its rules and planners would do. */
final class Forecasts {
  private Forecasts() {}

  static Forecast of(JoinRun run, Optional<LoggedDecision> decision) {
    if (decision.isPresent()) {
      return logged(decision.get());
    }
    Join join = run.join();
    if (join.isEvenkeels()) {
      return unlogged("join");
    } else if (join.testsAllPairs()) {
      return forecast(ofNestedLoop(run), "");
    } else if (!join.node().isUnderAqe()) {
      return forecast(Reason.AQE_OFF, "");
    } else if (join.broadcastSide().isPresent()) {
      return ofBroadcast(run, join.broadcastSide().get());
    } else if (join.type() == JoinType.LEFT_SINGLE) {
      return forecast(Reason.SINGLE_ROW_JOIN, "");
    }
    Optional<Skew> skew = Explosion.tasks(run).or(run::skew);
    if (skew.isEmpty()) {
      return ofEvenJoin(run);
    }
    JoinLayout layout = SplitForecast.layOut(run, skew.get(), limits(run));
    return forecast(
        layout.reason(),
        layout.isSplit()
            ? " Its planner cuts %s into %s tasks, for %s slots."
                .formatted(
                    Units.count(layout.skewedPartitions(), "partition", "partitions"),
                    Units.count(layout.splits()),
                    limits(run).slots())
            : "");
  }

  static Forecast ofOversizedBroadcast() {
    return forecast(Reason.BROADCAST_TOO_LARGE, " A hinted broadcast stays.");
  }

  static Forecast of(OperatorSkew found, Query query) {
    PlanNode operator = found.operator();
    Optional<LoggedDecision> decision = found.decisionAmong(query.decisions());
    if (decision.isPresent()) {
      return logged(decision.get());
    } else if (operator.isEvenkeels()) {
      return unlogged("window");
    } else if (operator.isWrite()) {
      return inWords("Left to Spark: Evenkeel does not split a repartition.");
    } else if (!operator.isUnderAqe()) {
      return forecast(Reason.AQE_OFF, "");
    } else if (operator.isAggregate()) {
      return inWords(
          "It cuts a hot group of percentile, median, collect_set or an ordered mode, and leaves other functions to Spark.");
    }
    return windowRefusal(operator, query.settings())
        .map(reason -> forecast(reason, ""))
        .orElseGet(
            () -> inWords("It would run this window, and cut a hot partition where that pays."));
  }

  static Optional<Reason> windowRefusal(PlanNode window, SparkSettings settings) {
    return settings.evenkeel().get(Setting.WINDOW)
        ? WindowCoverage.refusal(window)
        : Optional.of(Reason.SWITCHED_OFF);
  }

  /** A side that has not been counted to its end is taken to be large. */
  static boolean hasFewPairs(JoinRun run) {
    double left = (double) run.input(Side.LEFT).totalRows().orElse(Integer.MAX_VALUE);
    double right = (double) run.input(Side.RIGHT).totalRows().orElse(Integer.MAX_VALUE);
    return limits(run).areFewPairs(left, right);
  }

  private static Reason ofNestedLoop(JoinRun run) {
    ConditionShape shape = ConditionShape.of(run.join());
    if (shape instanceof ConditionShape.Opaque) {
      return Reason.ALL_PAIRS;
    } else if (hasFewPairs(run)) {
      return Reason.FEW_PAIRS;
    } else if (shape instanceof ConditionShape.NotIn) {
      return Reason.NOT_IN_JOIN;
    }
    return shape instanceof ConditionShape.Alternatives ? Reason.OR_JOIN : Reason.RANGE_JOIN;
  }

  private static Forecast ofEvenJoin(JoinRun run) {
    Side large = run.largerSide();
    InputRun small = run.input(large.other());
    double smallRows = (double) small.rows().sum();
    double largeRows = (double) run.input(large).rows().sum();
    SavingsPlanner planner = new SavingsPlanner(limits(run));
    JoinType type = run.join().type();
    if (run.shufflesBothSides()
        && type.canBroadcast(large.other())
        && !run.settings().isSet(SparkSettings.BROADCAST)
        && planner.isWorthBroadcasting(
            smallRows, (double) small.exchanged(Metric.DATA_SIZE), 1, largeRows)) {
      return forecast(Reason.MEASURED_BROADCAST, "");
    }
    boolean filters =
        run.shufflesBothSides()
            && !type.output().emitsUnmatched(large)
            && planner.isWorthFiltering(new SavingsPlanner.Size(smallRows, 1), largeRows);
    return forecast(
        Reason.HASH_JOIN,
        filters
            ? " Its planner filters the %s side by the other's keys first."
                .formatted(Units.side(large))
            : "");
  }

  private static Forecast ofBroadcast(JoinRun run, Side broadcast) {
    // Spreading or shuffling the join would take a key's rows away from their window.
    if (AqeChecks.keyedConsumer(run.join()).filter(PlanNode::isWindow).isPresent()) {
      return forecast(Reason.BROADCAST, "");
    }
    long mostBytes =
        Math.max(
            run.settings().evenkeel().get(Setting.MAX_BROADCAST_BYTES),
            run.settings().broadcastBytes());
    if (run.input(broadcast).exchanged(Metric.DATA_SIZE) > mostBytes) {
      return ofOversizedBroadcast();
    }
    InputRun stream = run.input(broadcast.other());
    double rows = (double) Math.max(1, stream.rows().sum());
    OptionalInt tasks =
        SpreadPlanner.tasksFor(
            run.stage().size(), rows, () -> (double) run.output().sum() / rows, limits(run));
    if (tasks.isPresent()) {
      return forecast(
          Reason.BROADCAST_SPREAD, " Its planner makes %s tasks.".formatted(tasks.getAsInt()));
    }
    long[] bytes = IntStream.range(0, run.stage().size()).mapToLong(stream.bytes()::get).toArray();
    boolean skewed = stream.shuffle().isPresent() && new SizeSkew(bytes, limits(run)).isAnySkewed();
    return forecast(skewed ? Reason.BROADCAST_SPREAD : Reason.BROADCAST, "");
  }

  private static PlannerLimits limits(JoinRun run) {
    return PlannerLimits.of(
        run.settings().parallelism(run.stage().slots()), run.settings().evenkeel());
  }

  private static Forecast forecast(Reason reason, String figures) {
    return new Forecast(
        reason.name(), List.of(), reason + ". " + reason.explanation() + figures, false);
  }

  private static Forecast inWords(String text) {
    return new Forecast("", List.of(), text, false);
  }

  private static Forecast logged(LoggedDecision decision) {
    return new Forecast(decision.reason(), decision.savings(), decision.describe(), true);
  }

  private static Forecast unlogged(String operator) {
    return new Forecast(
        "", List.of(), "It ran this %s. The log lacks its decision.".formatted(operator), true);
  }
}

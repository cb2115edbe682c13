package io.evenkeel.trials;

import io.evenkeel.core.decision.Decision;
import io.evenkeel.core.decision.Reason;
import io.evenkeel.spark.balance.Lineage;
import io.evenkeel.spark.interop.LogicalPlans;
import io.evenkeel.spark.interop.Plans;
import io.evenkeel.spark.interop.Scala;
import io.evenkeel.spark.report.Decisions;
import io.evenkeel.testing.Run;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.spark.SparkThrowable;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.aggregate.Collect;
import org.apache.spark.sql.catalyst.expressions.aggregate.First;
import org.apache.spark.sql.catalyst.expressions.aggregate.Last;
import org.apache.spark.sql.catalyst.expressions.aggregate.MaxMinBy;
import org.apache.spark.sql.catalyst.expressions.aggregate.Mode;
import org.apache.spark.sql.catalyst.plans.logical.GlobalLimit;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Offset;
import org.apache.spark.sql.catalyst.plans.logical.Window;
import org.apache.spark.sql.catalyst.util.UnsafeRowUtils;

/** Runs queries with the extension off and on, and keeps count of what ran their joins. */
final class Comparison {
  private static final String MODE = "spark.evenkeel.mode";
  private static final MathContext FLOAT_DIGITS = new MathContext(9);

  /** These give what comes first, which Spark leaves open. */
  private static final List<Class<?>> SEE_ORDER =
      List.of(First.class, Last.class, Collect.class, Mode.class, MaxMinBy.class);

  private record Outcome(List<String> rows, String error) {}

  private final Map<Reason, Integer> leftToSpark = new TreeMap<>();
  private final Map<Reason, Integer> others = new TreeMap<>();
  private int ours;
  private int compared;
  private int onlyCounted;
  private int errorsGone;

  /** What differs, or nothing. */
  Optional<String> difference(SparkSession session, String query) {
    session.conf().set(MODE, "off");
    Dataset<Row> stockQuery = session.sql(query);
    Outcome stock = run(stockQuery);
    session.conf().set(MODE, "on");
    Dataset<Row> ourQuery = session.sql(query);
    Outcome our = run(ourQuery);
    compared++;
    if (our.error().isEmpty()) {
      Decisions.inQuery(ourQuery.queryExecution().executedPlan()).forEach(this::count);
    }
    if (our.equals(stock)) {
      return Optional.empty();
    } else if (our.error().isEmpty() && !stock.error().isEmpty()) {
      errorsGone++;
      System.out.println("No " + stock.error() + " in " + query);
      return Optional.empty();
    } else if (our.error().equals(stock.error())
        && our.rows().size() == stock.rows().size()
        && leavesRowsOpen(stockQuery.queryExecution().optimizedPlan())) {
      onlyCounted++;
      System.out.println("Only the number of rows agrees in " + query);
      return Optional.empty();
    }
    return Optional.of("%s%n  Spark: %.400s%n  Evenkeel: %.400s".formatted(query, stock, our));
  }

  /** Of the shuffled joins on keys. */
  double shareOnOurOperators() {
    int all = ours + leftToSpark.values().stream().mapToInt(Integer::intValue).sum();
    return all == 0 ? 1 : (double) ours / all;
  }

  String summary() {
    return "%s comparisons; %s by their number of rows; %s without Spark's error. Shuffled equi-joins: %s ours, and Spark's %s. Windows and aggregates: %s"
        .formatted(compared, onlyCounted, errorsGone, ours, leftToSpark, others);
  }

  private void count(Decision decision) {
    if (List.of("Window", "Aggregate").contains(decision.joinType())) {
      others.merge(decision.reason(), 1, Integer::sum);
    } else if (decision.operator().equals("EvenkeelHashJoin")) {
      ours++;
    } else if (List.of("SortMergeJoin", "ShuffledHashJoin").contains(decision.operator())) {
      leftToSpark.merge(decision.reason(), 1, Integer::sum);
    }
  }

  private static boolean leavesRowsOpen(LogicalPlan plan) {
    return plan instanceof GlobalLimit
        || plan instanceof Offset
        || plan instanceof Window
        || !plan.deterministic()
        // Of the spellings that a collation takes for equal, a group shows the first.
        || !UnsafeRowUtils.isBinaryStable(plan.schema())
        || Scala.list(plan.expressions()).stream()
            .flatMap(Plans::parts)
            .anyMatch(part -> Lineage.isAny(part, SEE_ORDER))
        || Stream.concat(
                LogicalPlans.children(plan).stream(), Scala.list(plan.subqueries()).stream())
            .anyMatch(Comparison::leavesRowsOpen);
  }

  private static Outcome run(Dataset<Row> query) {
    try {
      return new Outcome(
          query.collectAsList().stream()
              .map(row -> Run.text(row, Comparison::rounded))
              .sorted()
              .toList(),
          "");
    } catch (Exception | AssertionError e) {
      return new Outcome(
          List.of(),
          e instanceof SparkThrowable known && known.getCondition() != null
              ? known.getCondition()
              : e.toString());
    }
  }

  /** A sum of floats depends on its order. */
  private static Object rounded(Object value) {
    return value instanceof Double number && Double.isFinite(number)
        ? BigDecimal.valueOf(number).round(FLOAT_DIGITS).stripTrailingZeros()
        : value;
  }
}

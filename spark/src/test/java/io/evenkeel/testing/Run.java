package io.evenkeel.testing;

import static org.assertj.core.api.Assertions.assertThat;

import io.evenkeel.core.decision.Decision;
import io.evenkeel.core.decision.Reason;
import io.evenkeel.spark.interop.Plans;
import io.evenkeel.spark.interop.Scala;
import io.evenkeel.spark.report.Decisions;
import io.evenkeel.spark.report.JoinDecisionEvent;
import io.evenkeel.spark.window.EvenkeelWindow;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.apache.spark.SparkContext;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerEvent;
import org.apache.spark.scheduler.SparkListenerTaskEnd;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.ui.SparkListenerSQLExecutionEnd;
import org.apache.spark.sql.streaming.DataStreamWriter;
import org.apache.spark.sql.streaming.StreamingQueryException;
import org.apache.spark.sql.streaming.Trigger;
import org.apache.spark.sql.types.StructType;

/** One finished query: its rows, its final plan, and what its tasks did. */
public record Run(
    StructType schema,
    List<String> rows,
    SparkPlan plan,
    List<JoinDecisionEvent> events,
    List<SparkListenerTaskEnd> tasks) {

  public static Run of(Dataset<Row> query) {
    return watching(
        query.sparkSession(),
        query.schema(),
        () -> rowsOf(query),
        () -> query.queryExecution().executedPlan());
  }

  /**
   * Takes in all that is there. The plan is the first one that held a join, and there are no rows.
   */
  public static Run ofStream(DataStreamWriter<Row> writer, SparkSession session) {
    List<SparkPlan> plans = new ArrayList<>();
    return watching(
        session,
        new StructType(),
        () -> collectPlans(session, plans, () -> finish(writer)),
        () ->
            plans.stream()
                .filter(plan -> plan.toString().contains("Join"))
                .findFirst()
                .orElse(plans.get(0)));
  }

  /**
   * Runs {@code action}, and adds the final plan of each of its SQL executions to {@code plans}.
   */
  static <T> T collectPlans(SparkSession session, List<SparkPlan> plans, Supplier<T> action) {
    SparkListener listener =
        new SparkListener() {
          @Override
          public void onOtherEvent(SparkListenerEvent event) {
            if (event instanceof SparkListenerSQLExecutionEnd end && end.qe() != null) {
              plans.add(end.qe().executedPlan());
            }
          }
        };
    drain(session.sparkContext());
    session.sparkContext().addSparkListener(listener);
    try {
      T result = action.get();
      drain(session.sparkContext());
      return result;
    } finally {
      session.sparkContext().removeSparkListener(listener);
    }
  }

  private static List<String> finish(DataStreamWriter<Row> writer) {
    try {
      writer.trigger(Trigger.AvailableNow()).start().awaitTermination();
      return List.of();
    } catch (TimeoutException | StreamingQueryException e) {
      throw new AssertionError(e);
    }
  }

  private static Run watching(
      SparkSession session,
      StructType schema,
      Supplier<List<String>> action,
      Supplier<SparkPlan> finalPlan) {
    SparkContext context = session.sparkContext();
    List<JoinDecisionEvent> events = new ArrayList<>();
    List<SparkListenerTaskEnd> tasks = new ArrayList<>();
    SparkListener listener =
        new SparkListener() {
          @Override
          public void onTaskEnd(SparkListenerTaskEnd task) {
            tasks.add(task);
          }

          @Override
          public void onOtherEvent(SparkListenerEvent event) {
            if (event instanceof JoinDecisionEvent decision) {
              events.add(decision);
            }
          }
        };
    drain(context);
    context.addSparkListener(listener);
    try {
      List<String> rows = action.get();
      drain(context);
      return new Run(schema, rows, finalPlan.get(), events, tasks);
    } finally {
      context.removeSparkListener(listener);
    }
  }

  public static List<String> rowsOf(Dataset<Row> query) {
    return query.collectAsList().stream().map(row -> text(row, UnaryOperator.identity())).toList();
  }

  /** The same multiset. The plan is for the message. */
  public static void assertSameRows(List<String> actual, List<String> expected, SparkPlan plan) {
    List<String> sortedActual = actual.stream().sorted().toList();
    List<String> sortedExpected = expected.stream().sorted().toList();
    int same = 0;
    while (same < Math.min(sortedActual.size(), sortedExpected.size())
        && sortedActual.get(same).equals(sortedExpected.get(same))) {
      same++;
    }
    // From the first difference on, since the whole lists would drown it.
    assertThat(sortedActual.stream().skip(same).limit(5))
        .as("%s rows against %s from %s", sortedActual.size(), sortedExpected.size(), plan)
        .containsExactlyElementsOf(sortedExpected.stream().skip(same).limit(5).toList());
  }

  public List<Reason> reasons() {
    return Decisions.inQuery(plan).stream().map(Decision::reason).toList();
  }

  public List<Reason> savings() {
    return Decisions.inQuery(plan).stream()
        .flatMap(decision -> decision.savings().stream())
        .toList();
  }

  public long shuffledRows() {
    return tasks.stream()
        .mapToLong(task -> task.taskMetrics().shuffleWriteMetrics().recordsWritten())
        .sum();
  }

  public <T> List<T> nodes(Class<T> type) {
    return Plans.acrossStages(plan).filter(type::isInstance).map(type::cast).toList();
  }

  /** The sum of one metric over the nodes of a type. */
  public long metric(Class<? extends SparkPlan> type, String key) {
    return nodes(type).stream()
        .filter(node -> node.metrics().contains(key))
        .mapToLong(node -> node.longMetric(key).value())
        .sum();
  }

  /** Every join of the final plan ran on our operator. */
  public Run ranOnOurJoin() {
    assertThat(Decisions.inQuery(plan))
        .as("%s", plan)
        .filteredOn(decision ->
            decision.operator().contains("Join") || decision.operator().equals("CartesianProduct"))
        .isNotEmpty()
        .allMatch(decision -> decision.operator().startsWith("Evenkeel"));
    return this;
  }

  public Run hasReasons(Reason... expected) {
    assertThat(reasons()).as("%s", plan).containsExactlyInAnyOrder(expected);
    return this;
  }

  /**
   * No task that runs a join or our window read and produced more than twice its share of all such
   * tasks' rows.
   */
  public Run isEven() {
    List<Long> loads = joinTaskLoads();
    long total = loads.stream().mapToLong(Long::longValue).sum();
    assertThat(loads)
        .as("%s", plan)
        .isNotEmpty()
        .allMatch(load -> load <= 2 * total / TestSpark.SLOTS);
    return this;
  }

  /**
   * For each task that runs a join, the rows that it read from shuffles and that its joins emitted.
   */
  public List<Long> joinTaskLoads() {
    Set<Long> outputMetrics =
        Plans.acrossStages(plan)
            .filter(node -> node.nodeName().contains("Join") || node instanceof EvenkeelWindow)
            .map(node -> node.longMetric("numOutputRows").id())
            .collect(Collectors.toSet());
    ToLongFunction<SparkListenerTaskEnd> produced =
        task ->
            Scala.list(task.taskInfo().accumulables()).stream()
                .filter(metric -> outputMetrics.contains(metric.id()))
                .mapToLong(metric -> Long.parseLong(metric.update().get().toString()))
                .sum();
    Set<Integer> joinStages =
        tasks.stream()
            .filter(task -> produced.applyAsLong(task) > 0)
            .map(SparkListenerTaskEnd::stageId)
            .collect(Collectors.toSet());
    return tasks.stream()
        .filter(task -> joinStages.contains(task.stageId()))
        .map(task ->
            produced.applyAsLong(task) + task.taskMetrics().shuffleReadMetrics().recordsRead())
        .toList();
  }

  private static void drain(SparkContext context) {
    try {
      context.listenerBus().waitUntilEmpty();
    } catch (TimeoutException e) {
      throw new AssertionError(e);
    }
  }

  /** Shows every bit that SQL can tell apart, also inside nested values. */
  @SuppressWarnings("IfChainToSwitch") // Also compiled for Java 17, which has no switch on types.
  public static String text(Object value, UnaryOperator<Object> forAtom) {
    if (value instanceof Row row) {
      return text(row.toSeq(), forAtom);
    } else if (value instanceof scala.collection.Seq<?> values) {
      return Scala.list(values).stream().map(part -> text(part, forAtom)).toList().toString();
    } else if (value instanceof byte[] bytes) {
      return Arrays.toString(bytes);
    }
    return value instanceof String string
        ? '"' + string + '"'
        : String.valueOf(forAtom.apply(value));
  }
}

package io.evenkeel.spark.window;

import io.evenkeel.core.decision.Reason;
import io.evenkeel.core.settings.Mode;
import io.evenkeel.core.settings.Setting;
import io.evenkeel.core.settings.Settings;
import io.evenkeel.spark.exchange.EvenkeelExchange;
import io.evenkeel.spark.interop.Expressions;
import io.evenkeel.spark.interop.Plans;
import io.evenkeel.spark.interop.Scala;
import io.evenkeel.spark.join.EvenkeelInput;
import io.evenkeel.spark.report.Decisions;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.expressions.WindowExpression;
import org.apache.spark.sql.execution.FilterExec;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.SortExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.adaptive.ShuffleQueryStageExec;
import org.apache.spark.sql.execution.exchange.ShuffleExchangeExec;
import org.apache.spark.sql.execution.window.WindowExec;
import org.apache.spark.sql.execution.window.WindowExecBase;
import org.apache.spark.sql.execution.window.WindowGroupLimitExec;

/**
 * Replaces a window, its sort and its exchange, or marks it with the reason why it stays. The rows
 * keep their order, so nothing above needs to change.
 *
 * <pre>
 * Window avg(x)              Project sum / count
 * +- Sort               =>   +- EvenkeelWindow [sum, count]
 *    +- Exchange                +- EvenkeelExchange
 * </pre>
 */
public final class ReplaceWindows {
  private ReplaceWindows() {}

  public static SparkPlan apply(SparkPlan plan, Settings settings) {
    Mode mode = settings.get(Setting.MODE);
    return Plans.rewriteUp(
        plan,
        node -> {
          if (mode == Mode.OFF || !(node instanceof WindowExecBase window)) {
            return node;
          }
          Optional<Reason> refusal = refusal(window, settings);
          return mode == Mode.ON && refusal.isEmpty()
              ? replace((WindowExec) window, settings)
              : Decisions.mark(node, refusal.orElse(Reason.WOULD_WINDOW));
        });
  }

  private static Optional<Reason> refusal(WindowExecBase base, Settings settings) {
    if (!settings.get(Setting.WINDOW)) {
      return Optional.of(Reason.SWITCHED_OFF);
    }
    if (!(base instanceof WindowExec window && Plans.isDeterministic(window))) {
      return Optional.of(Reason.WINDOW_FUNCTION);
    }
    SparkPlan input = window.child();
    if (input instanceof WindowGroupLimitExec) {
      return Optional.of(Reason.WINDOW_LIMITED);
    } else if (!isLocalSort(input) && !isOurs(input)) {
      return Optional.of(Reason.ALREADY_SORTED);
    } else if (!orderingOf(window).stream()
        .allMatch(order -> WindowBuilder.isSortable(order.child()))) {
      return Optional.of(Reason.UNSORTABLE_TYPE);
    }
    return Scala.list(window.windowExpression()).stream()
        .flatMap(column -> Plans.parts((Expression) column))
        .filter(WindowExpression.class::isInstance)
        .flatMap(call -> WindowFunctions.refusal((WindowExpression) call).stream())
        .findFirst();
  }

  private static SparkPlan replace(WindowExec window, Settings settings) {
    List<Attribute> input = Plans.output(window.child());
    WindowBuilder builder =
        new WindowBuilder(
            input, orderingOf(window), window.partitionSpec().size(), window.orderSpec().size());
    WindowFunctions functions = new WindowFunctions(builder);
    List<NamedExpression> output = new ArrayList<>(input);
    for (NamedExpression column : Scala.list(window.windowExpression())) {
      output.add(
          (NamedExpression)
              Expressions.replace(
                  (Expression) column,
                  part ->
                      part instanceof WindowExpression call
                          ? Optional.of(functions.translate(call))
                          : Optional.empty()));
    }
    SparkPlan ours =
        builder.build(
            WindowRecipe.Purpose.WINDOW,
            Scala.list(window.partitionSpec()),
            unsorted(window.child()),
            settings);
    SparkPlan project = new ProjectExec(Scala.seq(output), ours);
    project.copyTagsFrom(window);
    return project;
  }

  /** What the window asks for, and whatever more its input has that a parent may rely on. */
  private static List<SortOrder> orderingOf(WindowExec window) {
    List<SortOrder> ordering = Scala.list(window.requiredChildOrdering().head());
    for (SortOrder given : Scala.list(window.child().outputOrdering())) {
      if (ordering.stream().noneMatch(given::satisfies)) {
        ordering.add(given);
      }
    }
    return ordering;
  }

  private static SparkPlan unsorted(SparkPlan sorted) {
    SparkPlan input = isLocalSort(sorted) ? sorted.children().head() : sorted;
    if (input instanceof ShuffleExchangeExec exchange && EvenkeelExchange.canReplace(exchange)) {
      return EvenkeelExchange.like(exchange, exchange.child());
    }
    return input instanceof ShuffleQueryStageExec stage
            && stage.shuffle() instanceof EvenkeelExchange
        ? input
        : EvenkeelInput.over(input, List.of());
  }

  private static boolean isLocalSort(SparkPlan node) {
    return node instanceof SortExec sort && !sort.global();
  }

  /** Such an input needs no sort, but it can be cut only if this window can be. */
  private static boolean isOurs(SparkPlan input) {
    return input instanceof EvenkeelWindow
        || Decisions.markOf(input).equals(Optional.of(Reason.WOULD_WINDOW))
        || ((input instanceof ProjectExec || input instanceof FilterExec)
            && isOurs(input.children().head()));
  }
}

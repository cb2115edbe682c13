package io.evenkeel.spark.rules;

import io.evenkeel.spark.columns.EvenkeelPack;
import io.evenkeel.spark.columns.EvenkeelVectorPack;
import io.evenkeel.spark.columns.RowSelector;
import io.evenkeel.spark.interop.Expressions;
import io.evenkeel.spark.interop.Plans;
import io.evenkeel.spark.interop.Scala;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.IsNotNull;
import org.apache.spark.sql.execution.ColumnarToRowExec;
import org.apache.spark.sql.execution.FilterExec;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.SparkPlan;

/**
 * Takes the row form out from between a vectorised scan and a pack node.
 *
 * <pre>
 * EvenkeelPack
 * +- EvenkeelKeyFilter                 EvenkeelVectorPack
 *    +- Project [columns]              +- EvenkeelKeyFilter
 *       +- Filter isnotnull(key)  =>      +- FileScan
 *          +- ColumnarToRow
 *             +- FileScan
 * </pre>
 */
public final class PackFromVectors {
  private PackFromVectors() {}

  public static SparkPlan apply(SparkPlan plan) {
    return Plans.rewriteUp(plan, node -> node instanceof EvenkeelPack pack ? rewrite(pack) : node);
  }

  private static SparkPlan rewrite(EvenkeelPack pack) {
    SparkPlan node = Plans.children(pack).get(0);
    Deque<SparkPlan> keyFilters = new ArrayDeque<>();
    for (; node instanceof RowSelector.Node; node = node.children().head()) {
      keyFilters.push(node);
    }
    if (node instanceof ProjectExec project
        && Scala.list(project.projectList()).stream().allMatch(Attribute.class::isInstance)) {
      node = project.child();
    }
    List<Attribute> notNull = new ArrayList<>();
    if (node instanceof FilterExec filter) {
      for (Expression conjunct : Expressions.conjuncts(filter.condition())) {
        if (!(conjunct instanceof IsNotNull test && test.child() instanceof Attribute column)) {
          return pack;
        }
        notNull.add(column);
      }
      node = filter.child();
    }
    if (!(node instanceof ColumnarToRowExec rows)) {
      return pack;
    }
    SparkPlan input = rows.child();
    for (SparkPlan filter : keyFilters) {
      input = filter.withNewChildren(Scala.seq(List.of(input)));
    }
    return new EvenkeelVectorPack(
        pack.outputAttributes(), inScanOrder(notNull, rows), pack.extras(), input);
  }

  /** So that two scans of a table compare equal, in whatever order their filters were inferred. */
  private static List<Attribute> inScanOrder(List<Attribute> columns, SparkPlan scan) {
    return Plans.output(scan).stream()
        .filter(column -> Expressions.indexOf(column, columns) >= 0)
        .toList();
  }
}

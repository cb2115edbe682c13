package io.evenkeel.spark.columns;

import io.evenkeel.spark.interop.Codegen;
import io.evenkeel.spark.interop.JavaCodegenPlan;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenContext;
import org.apache.spark.sql.catalyst.expressions.codegen.ExprCode;

/**
 * Generates the loop that starts a pipeline from runs of rows in column batches. Each value is read
 * straight from its column, and only if an operator above asks for it.
 */
public final class BatchLoop {
  private final CodegenContext context;
  private final Class<?> runType;
  private final String position;
  private final StringBuilder bindRun = new StringBuilder();
  private final StringBuilder startRow = new StringBuilder();
  private final List<ExprCode> values = new ArrayList<>();

  /**
   * @param runType of the input's elements, which must have a {@code size()} above zero
   */
  public BatchLoop(CodegenContext context, Class<?> runType) {
    this.context = context;
    this.runType = runType;
    position = context.freshName("position");
  }

  /** The variable that counts through a run. */
  public String position() {
    return position;
  }

  /** Adds a statement for the start of each run, which it may call {@code run}. */
  public void forEachRun(String statement) {
    bindRun.append(statement).append('\n');
  }

  public void forEachRow(String statement) {
    startRow.append(statement).append('\n');
  }

  public void addValue(ExprCode value) {
    values.add(value);
  }

  /**
   * Adds the columns of a batch to the output. The arguments are Java expressions.
   *
   * @param isMissing whether there is no such row, or "false"
   */
  public void addColumns(List<Attribute> attributes, String batch, String row, String isMissing) {
    for (int i = 0; i < attributes.size(); i++) {
      Attribute attribute = attributes.get(i);
      String type = Storage.of(attribute.dataType()).columnClass();
      String column = Codegen.field(context, type, "column");
      forEachRun("%s = (%s) %s.column(%s);".formatted(column, type, batch, i));
      String isNull = "%s || %s.isNull(%s)".formatted(isMissing, column, row);
      addValue(
          ValueCode.read(
              context, attribute.dataType(), column, row, attribute.nullable() ? isNull : "false"));
    }
  }

  public String produce(JavaCodegenPlan node) {
    String input =
        Codegen.field(
            context, "scala.collection.Iterator", "input", name -> name + " = inputs[0];");
    String resumeAt = Codegen.field(context, "int", "resumeAt");
    String size = Codegen.field(context, "int", "size");
    String runClass = runType.getName();
    String nextRun =
        Codegen.method(
            context,
            "boolean",
            "nextRun",
            """
            if (!%s.hasNext()) return false;
            %s run = (%s) %s.next();
            %s
            %s = run.size();
            %s = 0;
            return true;
            """
                .formatted(input, runClass, runClass, input, bindRun, size, resumeAt));
    // Spark resumes the code from its start after each stop, so the position is then kept in a
    // field.
    String stop =
        node.needStopCheck()
            ? "if (shouldStop()) { %s = %s + 1; return; }".formatted(resumeAt, position)
            : "";
    return """
    while (%1$s (%2$s < %3$s || %4$s())) {
      for (int %5$s = %2$s, %5$s_end = %3$s; %5$s < %5$s_end; %5$s++) {
        %6$s
        %7$s
        %8$s
      }
      %2$s = %3$s;
    }
    """
        .formatted(
            node.limitNotReachedCond(),
            resumeAt,
            size,
            nextRun,
            position,
            startRow,
            node.emitRow(context, values),
            stop);
  }
}

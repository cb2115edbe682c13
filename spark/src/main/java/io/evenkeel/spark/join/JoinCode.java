package io.evenkeel.spark.join;

import io.evenkeel.core.join.JoinOutput;
import io.evenkeel.core.join.Side;
import io.evenkeel.engine.join.Matches;
import io.evenkeel.spark.columns.BatchLoop;
import io.evenkeel.spark.interop.Codegen;
import io.evenkeel.spark.interop.JavaCodegenPlan;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenContext;
import org.apache.spark.sql.catalyst.expressions.codegen.ExprCode;
import org.apache.spark.sql.catalyst.expressions.codegen.FalseLiteral$;
import org.apache.spark.sql.catalyst.expressions.codegen.JavaCode;
import org.apache.spark.sql.types.DataTypes;

/** Generates the loop that feeds a join's matches to the operators above it. */
final class JoinCode {
  private final CodegenContext context;
  private final JoinColumns columns;
  private final JoinOutput output;
  private final BatchLoop loop;

  JoinCode(CodegenContext context, JoinColumns columns, JoinOutput output) {
    this.context = context;
    this.columns = columns;
    this.output = output;
    loop = new BatchLoop(context, Matches.class);
  }

  String produce(JavaCodegenPlan join) {
    addSide(Side.LEFT);
    String rightRow = addSide(Side.RIGHT);
    if (!columns.flag().isEmpty()) {
      String exists = context.freshName("exists");
      loop.forEachRow("boolean %s = %s >= 0;".formatted(exists, rightRow));
      loop.addValue(
          ExprCode.apply(FalseLiteral$.MODULE$, JavaCode.variable(exists, DataTypes.BooleanType)));
    }
    return loop.produce(join);
  }

  /** Declares a side's columns, and returns the variable that holds its row number. */
  private String addSide(Side side) {
    String constant = Side.class.getName() + "." + side;
    String rows = Codegen.field(context, "int[]", "rows");
    String row = context.freshName("row");
    loop.forEachRun("%s = run.rows(%s);".formatted(rows, constant));
    loop.forEachRow("int %s = %s[%s];".formatted(row, rows, loop.position()));
    loop.addColumns(
        columns.of(side),
        "run.batch(%s)".formatted(constant),
        row,
        output.emitsUnmatched(side.other()) ? row + " < 0" : "false");
    return row;
  }
}

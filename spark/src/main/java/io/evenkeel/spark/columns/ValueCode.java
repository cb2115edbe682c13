package io.evenkeel.spark.columns;

import io.evenkeel.spark.interop.Codegen;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.codegen.CodeGenerator;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenContext;
import org.apache.spark.sql.catalyst.expressions.codegen.ExprCode;
import org.apache.spark.sql.catalyst.expressions.codegen.ExprValue;
import org.apache.spark.sql.catalyst.expressions.codegen.FalseLiteral$;
import org.apache.spark.sql.catalyst.expressions.codegen.JavaCode;
import org.apache.spark.sql.execution.columnar.BINARY;
import org.apache.spark.sql.execution.columnar.BOOLEAN;
import org.apache.spark.sql.execution.columnar.BYTE;
import org.apache.spark.sql.execution.columnar.DOUBLE;
import org.apache.spark.sql.execution.columnar.FLOAT;
import org.apache.spark.sql.execution.columnar.INT;
import org.apache.spark.sql.execution.columnar.LONG;
import org.apache.spark.sql.execution.columnar.SHORT;
import org.apache.spark.sql.execution.columnar.STRING;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DecimalType;

/** Generates the calls of {@link Values} for one column. */
public final class ValueCode {
  private static final String VALUES = Values.class.getName();

  private ValueCode() {}

  /**
   * Reads a value.
   *
   * @param isNull a Java expression that says whether it is NULL, or "false"
   */
  public static ExprCode read(
      CodegenContext context, DataType type, String column, String row, String isNull) {
    String value = context.freshName("value");
    String javaType = CodeGenerator.javaType(type);
    String getter = getter(type, column, row);
    ExprValue variable = JavaCode.variable(value, type);
    if (isNull.equals("false")) {
      return Codegen.value(
          "%s %s = %s;".formatted(javaType, value, getter), FalseLiteral$.MODULE$, variable);
    }
    // A NULL must have the default value, since Spark passes some values to methods unchecked.
    String flag = context.freshName("isNull");
    String code =
        "boolean %s = %s;%n%s %s = %s ? %s : %s;"
            .formatted(
                flag,
                isNull,
                javaType,
                value,
                flag,
                CodeGenerator.defaultValue(type, false),
                getter);
    return Codegen.value(code, JavaCode.isNullVariable(flag), variable);
  }

  /** Evaluates an expression that is bound to the input, and stores its value. */
  public static String write(
      CodegenContext context, List<ExprCode> input, Expression bound, String column, String row) {
    DataType type = bound.dataType();
    ExprCode value =
        Storage.of(type) == Storage.BOXED
            ? Codegen.evaluateAsRow(context, input, bound)
            : Codegen.evaluate(context, input, bound);
    return """
    %s
    if (%s) {
      %s.setNull(%s);
    } else {
      %s;
    }
    """
        .formatted(
            value.code(), value.isNull(), column, row, setter(type, column, row, value.value()));
  }

  private static String getter(DataType type, String column, String row) {
    String place = column + ", " + row;
    return switch (Storage.of(type)) {
      case BYTE, SHORT, INT, LONG ->
          "(%s) %s.get(%s)".formatted(CodeGenerator.javaType(type), column, row);
      case BOOLEAN -> call("getBoolean", place);
      case FLOAT -> call("getFloat", place);
      case DOUBLE -> call("getDouble", place);
      case DECIMAL -> call("getDecimal", place + digits(type));
      case STRING -> call("getString", place);
      case BINARY -> call("getBinary", place);
      case BOXED -> CodeGenerator.getValue(call("getBox", place), type, "0");
    };
  }

  private static String setter(DataType type, String column, String row, ExprValue value) {
    String arguments = column + ", " + row + ", " + value;
    return switch (Storage.of(type)) {
      case BYTE, SHORT, INT, LONG -> "%s.set(%s, %s)".formatted(column, row, value);
      case BOOLEAN -> call("setBoolean", arguments);
      case FLOAT -> call("setFloat", arguments);
      case DOUBLE -> call("setDouble", arguments);
      case DECIMAL -> call("setDecimal", arguments + digits(type));
      case STRING -> call("setString", arguments);
      case BINARY -> call("setBinary", arguments);
      case BOXED -> call("setBox", arguments);
    };
  }

  private static String call(String method, String arguments) {
    return VALUES + "." + method + "(" + arguments + ")";
  }

  private static String digits(DataType type) {
    DecimalType decimal = (DecimalType) type;
    return ", " + decimal.precision() + ", " + decimal.scale();
  }
}

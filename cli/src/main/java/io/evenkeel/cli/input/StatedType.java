package io.evenkeel.cli.input;

import com.fasterxml.jackson.databind.JsonNode;
import io.evenkeel.cli.console.UserError;
import io.evenkeel.cli.session.Scala;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.EvalMode;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.unsafe.types.UTF8String;

/** A {@code --type} option. It tries Spark's cast on each value while the line is still known. */
final class StatedType {
  private final DataType type;
  private final Cast tryCast;

  StatedType(String column, DataType type) {
    if (!Cast.canAnsiCast(DataTypes.StringType, type)) {
      throw new UserError("--type cannot read column " + column + " as " + type.sql());
    }
    this.type = type;
    BoundReference text = new BoundReference(0, DataTypes.StringType, false);
    tryCast = new Cast(text, type, Scala.some("UTC"), EvalMode.TRY());
  }

  DataType type() {
    return type;
  }

  void check(String column, JsonNode value, long line) {
    if (value.isNull()) {
      return;
    }
    Object[] text = {UTF8String.fromString(value.asText())};
    if (value.isContainerNode() || tryCast.eval(new GenericInternalRow(text)) == null) {
      throw new UserError(
          "line %d: %s in column %s is no %s".formatted(line, value, column, type.sql()));
    }
  }
}

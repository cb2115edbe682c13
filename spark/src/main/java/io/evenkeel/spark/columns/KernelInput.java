package io.evenkeel.spark.columns;

import io.evenkeel.spark.interop.Codegen;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenContext;
import org.apache.spark.sql.catalyst.expressions.codegen.ExprCode;

/** Generates the reading of batches' columns, for expressions that are evaluated row by row. */
public final class KernelInput {
  private final CodegenContext context;
  private final List<? extends Expression> readers;
  private final StringBuilder bindCode = new StringBuilder();
  private final StringBuilder readCode = new StringBuilder();
  private final List<ExprCode> values = new ArrayList<>();

  /** Only the columns that those expressions refer to are read. */
  public KernelInput(CodegenContext context, List<? extends Expression> readers) {
    this.context = context;
    this.readers = readers;
  }

  /** Adds the columns of the batch in one variable, at the row in another. */
  public KernelInput add(List<Attribute> attributes, String batch, String row) {
    for (int i = 0; i < attributes.size(); i++) {
      Attribute attribute = attributes.get(i);
      if (readers.stream().noneMatch(reader -> reader.references().contains(attribute))) {
        values.add(ExprCode.forNullValue(attribute.dataType()));
        continue;
      }
      String column = bindColumn(attribute, batch, i);
      String isNull = attribute.nullable() ? column + ".isNull(" + row + ")" : "false";
      ExprCode value = ValueCode.read(context, attribute.dataType(), column, row, isNull);
      readCode.append(value.code()).append('\n');
      values.add(ExprCode.apply(value.isNull(), value.value()));
    }
    return this;
  }

  /** Declares a field for a column that holds the values of an expression. */
  String bindColumn(Expression held, String batch, int index) {
    String type = Storage.of(held.dataType()).columnClass();
    String column = Codegen.field(context, type, "column");
    bindCode.append("%s = (%s) %s.column(%s);%n".formatted(column, type, batch, index));
    return column;
  }

  /** To be run for each new batch. */
  public String bindCode() {
    return bindCode.toString();
  }

  /** To be run for each row, before {@link #values} are used. */
  public String readCode() {
    return readCode.toString();
  }

  public List<ExprCode> values() {
    return values;
  }
}

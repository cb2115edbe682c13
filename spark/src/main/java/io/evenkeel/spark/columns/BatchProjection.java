package io.evenkeel.spark.columns;

import io.evenkeel.engine.batch.Batch;
import io.evenkeel.engine.batch.BytesColumn;
import io.evenkeel.spark.interop.Codegen;
import io.evenkeel.spark.interop.Expressions;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenContext;

/** Evaluates expressions for the rows of a batch, into columns that are empty and large enough. */
public interface BatchProjection {
  /**
   * Stops after the row with which the results exceed about {@code maxBytes}, since a result may be
   * far larger than its input.
   *
   * @return the number of rows evaluated
   */
  int projectWithin(Batch input, long maxBytes);

  default void project(Batch input) {
    projectWithin(input, Long.MAX_VALUE);
  }

  /**
   * @param target holds the results from {@code firstColumn} on; it may be the input itself
   */
  static BatchProjection of(
      List<Expression> expressions, List<Attribute> input, Batch target, int firstColumn) {
    return generated(expressions, input, target, firstColumn)
        .orElseGet(() -> throughRows(expressions, input, target, firstColumn));
  }

  private static Optional<BatchProjection> generated(
      List<Expression> expressions, List<Attribute> attributes, Batch target, int firstColumn) {
    if (!Codegen.canInline(expressions)) {
      return Optional.empty();
    }
    CodegenContext context = new CodegenContext();
    KernelInput input = new KernelInput(context, expressions).add(attributes, "input", "row");
    String output = Codegen.reference(context, "target", target);
    StringBuilder writes = new StringBuilder();
    StringBuilder resultBytes = new StringBuilder("0L");
    for (int i = 0; i < expressions.size(); i++) {
      Expression bound = Expressions.bind(expressions.get(i), attributes);
      String column = input.bindColumn(bound, output, firstColumn + i);
      writes.append(ValueCode.write(context, input.values(), bound, column, "row"));
      if (target.column(firstColumn + i) instanceof BytesColumn) {
        resultBytes.append(" + %s.offset(row + 1)".formatted(column));
      }
    }
    return Codegen.compile(
        context,
        BatchProjection.class,
        """
        public int projectWithin(%s input, long maxBytes) {
          %s
          int size = input.size();
          for (int row = 0; row < size; row++) {
            %s
            %s
            if (%s > maxBytes) return row + 1;
          }
          return size;
        }
        """
            .formatted(
                Batch.class.getName(), input.bindCode(), input.readCode(), writes, resultBytes));
  }

  private static BatchProjection throughRows(
      List<Expression> expressions, List<Attribute> attributes, Batch target, int firstColumn) {
    BatchRow view = new BatchRow(attributes, List.of());
    UnsafeProjection projection = Expressions.projection(expressions, attributes);
    RowWriter writer = new RowWriter(expressions, index -> target.column(firstColumn + index));
    Batch results =
        target.select(IntStream.range(firstColumn, firstColumn + expressions.size()).toArray());
    return (input, maxBytes) -> {
      view.bind(input, input);
      for (int row = 0; row < input.size(); row++) {
        writer.write(projection.apply(view.at(row, 0)), row);
        if (results.getRangeBytes(0, row + 1) > maxBytes) {
          return row + 1;
        }
      }
      return input.size();
    };
  }
}

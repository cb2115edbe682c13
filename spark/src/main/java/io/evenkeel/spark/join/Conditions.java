package io.evenkeel.spark.join;

import io.evenkeel.engine.batch.Batch;
import io.evenkeel.engine.join.JoinCondition;
import io.evenkeel.spark.columns.BatchRow;
import io.evenkeel.spark.columns.KernelInput;
import io.evenkeel.spark.interop.Codegen;
import io.evenkeel.spark.interop.Expressions;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.BasePredicate;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Predicate;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenContext;
import org.apache.spark.sql.catalyst.expressions.codegen.ExprCode;

/**
 * Turns a join's condition into a test on the rows of two batches. Spark's own code evaluates it.
 */
final class Conditions {
  private Conditions() {}

  static JoinCondition of(Expression condition, List<Attribute> left, List<Attribute> right) {
    Expression bound =
        Expressions.bind(condition, Stream.concat(left.stream(), right.stream()).toList());
    return generated(condition, bound, left, right)
        .orElseGet(() -> throughRows(bound, left, right));
  }

  private static Optional<JoinCondition> generated(
      Expression condition, Expression bound, List<Attribute> left, List<Attribute> right) {
    if (!Codegen.canInline(List.of(condition))) {
      return Optional.empty();
    }
    CodegenContext context = new CodegenContext();
    KernelInput input =
        new KernelInput(context, List.of(condition))
            .add(left, "left", "leftRow")
            .add(right, "right", "rightRow");
    ExprCode result = Codegen.evaluate(context, input.values(), bound);
    String batch = Batch.class.getName();
    // The loop is repeated in each class so that the JIT compiler inlines that class's test.
    return Codegen.compile(
        context,
        JoinCondition.class,
        """
        public void bind(%s left, %s right) {
          %s
        }

        public boolean test(int leftRow, int rightRow) {
          %s
          %s
          return !%s && %s;
        }

        public int filter(int[] leftRows, int[] rightRows, int count) {
          int kept = 0;
          for (int i = 0; i < count; i++) {
            int leftRow = leftRows[i];
            int rightRow = rightRows[i];
            leftRows[kept] = leftRow;
            rightRows[kept] = rightRow;
            kept += test(leftRow, rightRow) ? 1 : 0;
          }
          return kept;
        }
        """
            .formatted(
                batch,
                batch,
                input.bindCode(),
                input.readCode(),
                result.code(),
                result.isNull(),
                result.value()));
  }

  private static JoinCondition throughRows(
      Expression bound, List<Attribute> left, List<Attribute> right) {
    BatchRow pair = new BatchRow(left, right);
    BasePredicate predicate = Predicate.create(bound);
    // Only non-deterministic expressions look at the index, and a join with one is left to Spark.
    predicate.initialize(0);
    return new JoinCondition() {
      @Override
      public void bind(Batch leftBatch, Batch rightBatch) {
        pair.bind(leftBatch, rightBatch);
      }

      @Override
      public boolean test(int leftRow, int rightRow) {
        return predicate.eval(pair.at(leftRow, rightRow));
      }
    };
  }
}

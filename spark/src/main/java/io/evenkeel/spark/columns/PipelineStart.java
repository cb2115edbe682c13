package io.evenkeel.spark.columns;

import io.evenkeel.spark.interop.JavaCodegenPlan;
import java.util.List;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenContext;
import org.jspecify.annotations.Nullable;

/**
 * A node that starts a generated pipeline from runs of rows, with a {@link BatchLoop}. Its children
 * must not be nodes that Spark could fuse with it.
 */
public abstract class PipelineStart<T> extends JavaCodegenPlan {
  private static final long serialVersionUID = 1;

  private transient @Nullable RDD<T> runs;

  protected PipelineStart(@Nullable Object... constructorArguments) {
    super(constructorArguments);
  }

  /** Called at most once, as it may run jobs. */
  protected abstract RDD<T> createRuns();

  protected abstract String loop(CodegenContext context);

  protected final synchronized RDD<T> runs() {
    if (runs == null) {
      runs = createRuns();
    }
    return runs;
  }

  @Override
  @SuppressWarnings("unchecked") // The generated code knows, as with Spark's own column batches.
  protected final List<RDD<InternalRow>> codegenInputs() {
    return List.of((RDD<InternalRow>) (RDD<?>) runs());
  }

  @Override
  public final String doProduce(CodegenContext context) {
    // Spark derives the prefix from the node's name, which need not be a Java identifier.
    context.freshNamePrefix_$eq("evenkeel");
    return loop(context);
  }

  @Override
  public final boolean needCopyResult() {
    return false;
  }

  @Override
  public final boolean canCheckLimitNotReached() {
    return true;
  }
}

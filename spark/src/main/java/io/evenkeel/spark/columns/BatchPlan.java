package io.evenkeel.spark.columns;

import io.evenkeel.engine.batch.Batch;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenContext;
import org.jspecify.annotations.Nullable;

/** A node that computes batches whose first columns are its output. */
public abstract class BatchPlan extends PipelineStart<Batch> {
  private static final long serialVersionUID = 1;

  protected BatchPlan(@Nullable Object... constructorArguments) {
    super(constructorArguments);
  }

  @Override
  public final RDD<InternalRow> doExecute() {
    return Unpacker.rowsOf(runs(), outputAttributes());
  }

  @Override
  protected final String loop(CodegenContext context) {
    BatchLoop loop = new BatchLoop(context, Batch.class);
    loop.addColumns(outputAttributes(), "run", loop.position(), "false");
    return loop.produce(this);
  }
}

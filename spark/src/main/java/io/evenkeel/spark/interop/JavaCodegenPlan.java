package io.evenkeel.spark.interop;

import java.util.List;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenContext;
import org.apache.spark.sql.catalyst.expressions.codegen.ExprCode;
import org.apache.spark.sql.execution.CodegenSupport;
import org.jspecify.annotations.Nullable;
import scala.collection.immutable.Seq;

/** A plan node written in Java that takes part in whole-stage code generation. */
public abstract class JavaCodegenPlan extends JavaPlan implements LineCodegenSupport {
  private static final long serialVersionUID = 1;

  private transient @Nullable CodegenSupport parent;

  protected JavaCodegenPlan(@Nullable Object... constructorArguments) {
    super(constructorArguments);
  }

  protected abstract List<RDD<InternalRow>> codegenInputs();

  /** The code that takes one row from the child. Only a node that fuses with its child has any. */
  protected String consumeRow(CodegenContext context, List<ExprCode> input) {
    throw new UnsupportedOperationException(nodeName() + " does not consume rows");
  }

  /** The code that hands one row to the parent. */
  public final String emitRow(CodegenContext context, List<ExprCode> columns) {
    return consume(context, Scala.seq(columns), null);
  }

  @Override
  public final Seq<RDD<InternalRow>> inputRDDs() {
    return Scala.seq(codegenInputs());
  }

  @Override
  public final String doConsume(CodegenContext context, List<ExprCode> input) {
    return consumeRow(context, input);
  }

  @Override
  public final @Nullable CodegenSupport parent() {
    return parent;
  }

  @Override
  public final void parent_$eq(CodegenSupport newParent) {
    parent = newParent;
  }
}

package io.evenkeel.spark.interop;

import java.util.List;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenContext;
import org.apache.spark.sql.execution.CodegenSupport;
import org.apache.spark.sql.execution.SparkPlan;

/** A node in its child's generated loop, which passes rows on as they are, in their order. */
public abstract class JavaFusedStep extends JavaCodegenPlan {
  private static final long serialVersionUID = 1;

  protected JavaFusedStep(Object... constructorArguments) {
    super(constructorArguments);
  }

  protected final SparkPlan child() {
    return children().head();
  }

  @Override
  protected final boolean keepsRowsInPlace() {
    return true;
  }

  @Override
  protected final List<RDD<InternalRow>> codegenInputs() {
    return Scala.list(((CodegenSupport) child()).inputRDDs());
  }

  @Override
  public final String doProduce(CodegenContext context) {
    return ((CodegenSupport) child()).produce(context, this);
  }
}

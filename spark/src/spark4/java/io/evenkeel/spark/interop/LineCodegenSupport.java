package io.evenkeel.spark.interop;

import java.util.List;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenContext;
import org.apache.spark.sql.catalyst.expressions.codegen.ExprCode;
import org.apache.spark.sql.execution.CodegenSupport;
import scala.collection.immutable.Seq;

/** The method of code generation whose parameter is another class in each Scala version. */
interface LineCodegenSupport extends CodegenSupport {
  String doConsume(CodegenContext context, List<ExprCode> input);

  @Override
  default String doConsume(CodegenContext context, Seq<ExprCode> input, ExprCode row) {
    return doConsume(context, Scala.list(input));
  }
}

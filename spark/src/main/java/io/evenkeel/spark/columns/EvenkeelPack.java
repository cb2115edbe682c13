package io.evenkeel.spark.columns;

import io.evenkeel.engine.batch.Batch;
import io.evenkeel.engine.batch.ColumnKind;
import io.evenkeel.spark.interop.Codegen;
import io.evenkeel.spark.interop.Expressions;
import io.evenkeel.spark.interop.JavaCodegenPlan;
import io.evenkeel.spark.interop.Scala;
import io.evenkeel.spark.rdd.MappedRdd;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenContext;
import org.apache.spark.sql.catalyst.expressions.codegen.ExprCode;
import org.apache.spark.sql.catalyst.plans.physical.Partitioning;
import org.apache.spark.sql.execution.CodegenSupport;
import org.apache.spark.sql.execution.SparkPlan;

/**
 * Ends a generated pipeline by writing its values straight into columns, so that no {@code
 * UnsafeRow} is built. The columns are the child's output and then some further expressions.
 *
 * <p>It emits batches disguised as rows. Its parent is always one of our nodes, which gets them
 * through {@link #batchesOf}.
 */
public final class EvenkeelPack extends JavaCodegenPlan {
  private static final long serialVersionUID = 1;

  private final List<Expression> extras;
  private final SparkPlan child;
  private transient String packerField = "";

  public EvenkeelPack(List<Expression> extras, SparkPlan child) {
    super(extras, child);
    this.extras = extras;
    this.child = child;
  }

  /** Runs a pack node, which Spark may have wrapped for code generation. */
  public static RDD<Batch> batchesOf(SparkPlan pack) {
    return MappedRdd.ofEach(pack.execute(), Batch.class, Packer::unseal);
  }

  public List<Expression> extras() {
    return extras;
  }

  @Override
  public Partitioning outputPartitioning() {
    return child.outputPartitioning();
  }

  @Override
  public RDD<InternalRow> doExecute() {
    return RowPacker.pack(child.execute(), outputAttributes(), extras);
  }

  @Override
  protected List<RDD<InternalRow>> codegenInputs() {
    return Scala.list(((CodegenSupport) child).inputRDDs());
  }

  @Override
  public AttributeSet usedInputs() {
    return inputSet();
  }

  @Override
  public boolean needCopyResult() {
    return false;
  }

  @Override
  public String doProduce(CodegenContext context) {
    List<ColumnKind> kinds =
        new ArrayList<>(PackedSchema.kinds(RowPacker.columns(outputAttributes(), extras)));
    String packerClass = Packer.class.getName();
    String kindList = Codegen.reference(context, "kinds", kinds);
    String packer =
        Codegen.field(
            context,
            packerClass,
            "packer",
            name -> "%s = new %s(%s);".formatted(name, packerClass, kindList));
    packerField = packer;
    // In a method of its own, so that the last rows are sealed however the child's code returns.
    String fill =
        Codegen.method(context, "void", "fill", ((CodegenSupport) child).produce(context, this));
    return """
    %s();
    if (!shouldStop() && %s.row() > 0) {
      append(%s.seal(false));
    }
    """
        .formatted(fill, packer, packer);
  }

  @Override
  protected String consumeRow(CodegenContext context, List<ExprCode> input) {
    String row = context.freshName("row");
    StringBuilder code = new StringBuilder("int %s = %s.row();%n".formatted(row, packerField));
    List<Attribute> attributes = outputAttributes();
    List<Expression> columns = RowPacker.columns(attributes, extras);
    for (int i = 0; i < columns.size(); i++) {
      Expression bound = Expressions.bind(columns.get(i), attributes);
      String type = Storage.of(bound.dataType()).columnClass();
      String lookUp = "(%s) %s.column(%s)".formatted(type, packerField, i);
      String column = Codegen.field(context, type, "column", name -> name + " = " + lookUp + ";");
      code.append(ValueCode.write(context, input, bound, column, row));
    }
    return code
        + "if (%s.endRow()) append(%s.seal(shouldStop()));".formatted(packerField, packerField);
  }
}

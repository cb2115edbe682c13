package io.evenkeel.spark.join;

import io.evenkeel.spark.columns.EvenkeelPack;
import io.evenkeel.spark.columns.PackedSchema;
import io.evenkeel.spark.interop.JavaPlan;
import io.evenkeel.spark.interop.Plans;
import java.util.List;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.physical.Partitioning;
import org.apache.spark.sql.execution.SparkPlan;

/**
 * An input of a join or a window that is already partitioned, and so is packed where it is
 * computed. The node keeps Spark from fusing that pipeline with the join's.
 */
public final class EvenkeelInput extends JavaPlan {
  private static final long serialVersionUID = 1;

  private final SparkPlan pack;

  public EvenkeelInput(SparkPlan pack) {
    super(pack);
    this.pack = pack;
  }

  public static EvenkeelInput over(SparkPlan side, List<Expression> keys) {
    return new EvenkeelInput(
        new EvenkeelPack(PackedSchema.of(Plans.output(side), keys).derivedKeys(), side));
  }

  @Override
  public Partitioning outputPartitioning() {
    return pack.outputPartitioning();
  }

  @Override
  public RDD<InternalRow> doExecute() {
    return pack.execute();
  }
}

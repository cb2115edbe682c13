package io.evenkeel.spark.interop;

import org.apache.spark.sql.catalyst.InternalRow;
import scala.Tuple2;

/** A plan node that can refuse its rows once the driver has them, still compressed. */
public abstract class JavaCollectedPlan extends JavaPlan {
  private static final long serialVersionUID = 1;

  protected JavaCollectedPlan(Object... constructorArguments) {
    super(constructorArguments);
  }

  /** Throws if the rows must not be used. */
  protected abstract void checkCollected();

  @Override
  public final Tuple2<Object, scala.collection.Iterator<InternalRow>> executeCollectIterator() {
    Tuple2<Object, scala.collection.Iterator<InternalRow>> rows = super.executeCollectIterator();
    checkCollected();
    return rows;
  }
}

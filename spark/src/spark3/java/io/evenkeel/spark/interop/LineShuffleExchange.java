package io.evenkeel.spark.interop;

import org.apache.spark.MapOutputStatistics;
import org.apache.spark.sql.execution.exchange.ShuffleExchangeLike;
import org.jspecify.annotations.Nullable;
import scala.concurrent.Future;

/** What Spark 3 asks of a shuffle exchange to start it. Each consumer of a shared one asks. */
abstract class LineShuffleExchange extends JavaExchange implements ShuffleExchangeLike {
  private static final long serialVersionUID = 1;

  private transient @Nullable Future<MapOutputStatistics> job;

  protected LineShuffleExchange(Object... constructorArguments) {
    super(constructorArguments);
  }

  @Override
  public final synchronized Future<MapOutputStatistics> submitShuffleJob() {
    if (job == null) {
      job = ShuffleExchangeLike.super.submitShuffleJob();
    }
    return job;
  }
}

package io.evenkeel.doctor.layout;

import io.evenkeel.doctor.causes.Costs;
import io.evenkeel.doctor.plan.Metric;
import io.evenkeel.doctor.plan.PlanNode;
import io.evenkeel.doctor.run.JoinRun;
import io.evenkeel.doctor.run.QueryRun;
import io.evenkeel.doctor.run.StageRun;

/** What one shuffle below a join costs. */
final class Shuffles {
  /** Without the shuffle, the scan and the join are still to be done. */
  private static final double MOST_SHARE_OF_STAGES = 0.5;

  /**
   * Evenkeel's exchange moves column batches and sorts nothing, and its join packs rows with or
   * without one. Fitted to the two joins of {@code LayoutBenchmark}.
   */
  private static final double EVENKEELS_SHARE_OF_SPARKS_COST = 0.08;

  private Shuffles() {}

  /** The reading stage is shared out by rows, so that the figures of two sides can be added. */
  static double millis(JoinRun join, PlanNode shuffle) {
    QueryRun query = join.query();
    StageRun reader = join.stage();
    long rows = query.total(shuffle, Metric.RECORDS_WRITTEN);
    double stages =
        (double) query.writerOf(shuffle).map(StageRun::ownMillis).orElse(0L)
            + reader.shareOfRowsRead(rows) * (double) reader.millis().sum() / reader.slots();
    double onSpark =
        Costs.shuffleMillis(rows, query.total(shuffle, Metric.DATA_SIZE), reader.slots());
    return Math.min(
        MOST_SHARE_OF_STAGES * stages,
        shuffle.isEvenkeels() ? EVENKEELS_SHARE_OF_SPARKS_COST * onSpark : onSpark);
  }
}

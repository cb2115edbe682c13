package io.evenkeel.spark.exchange;

import io.evenkeel.core.statistics.MapSummary;
import io.evenkeel.core.statistics.StatisticsMerger;
import org.apache.spark.util.AccumulatorV2;
import org.jspecify.annotations.Nullable;

/**
 * Carries each map task's summary to the driver's merger. It is registered without a name, and its
 * value says only whether there is a summary, so that no key print reaches an event log.
 */
final class StatisticsAccumulator extends AccumulatorV2<MapSummary, Boolean> {
  private static final long serialVersionUID = 1;

  /** Only the driver's instance has one. */
  private final transient @Nullable StatisticsMerger merger;

  private volatile @Nullable MapSummary summary;

  StatisticsAccumulator(@Nullable StatisticsMerger merger) {
    this.merger = merger;
  }

  @Override
  public void add(MapSummary finished) {
    summary = finished;
  }

  @Override
  public void merge(AccumulatorV2<MapSummary, Boolean> fromTask) {
    MapSummary finished = ((StatisticsAccumulator) fromTask).summary;
    if (merger != null && finished != null) {
      merger.add(finished);
    }
  }

  @Override
  public boolean isZero() {
    return summary == null;
  }

  @Override
  public Boolean value() {
    return !isZero();
  }

  @Override
  public void reset() {
    summary = null;
  }

  @Override
  public AccumulatorV2<MapSummary, Boolean> copy() {
    StatisticsAccumulator copy = new StatisticsAccumulator(null);
    copy.summary = summary;
    return copy;
  }
}

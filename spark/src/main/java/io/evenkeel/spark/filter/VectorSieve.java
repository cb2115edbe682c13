package io.evenkeel.spark.filter;

import io.evenkeel.engine.batch.Batch;
import io.evenkeel.engine.batch.LongColumn;
import io.evenkeel.engine.filter.Sieve;
import io.evenkeel.spark.columns.RowSelector;
import io.evenkeel.spark.columns.VectorReader;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/** Tests the keys of a scan's batch all at once, so that the filter's cache misses overlap. */
final class VectorSieve implements RowSelector {
  private final Sieve sieve;
  private final VectorReader prints;
  private final SQLMetric dropped;

  VectorSieve(Sieve sieve, Expression print, List<Attribute> scanned, SQLMetric dropped) {
    this.sieve = sieve;
    this.dropped = dropped;
    prints =
        new VectorReader(
            scanned,
            scanned.stream().filter(print.references()::contains).toList(),
            List.of(print));
  }

  @Override
  public int select(ColumnarBatch source, int[] rows, int count) {
    if (sieve.rests(count)) {
      return count;
    }
    int kept = 0;
    for (int from = 0; from < count; ) {
      Batch keys = prints.read(source, rows, from, count);
      kept = sieve.sift((LongColumn) keys.column(keys.width() - 1), rows, from, keys.size(), kept);
      from += keys.size();
    }
    dropped.add(count - kept);
    return kept;
  }
}

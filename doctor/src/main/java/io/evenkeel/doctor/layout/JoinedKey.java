package io.evenkeel.doctor.layout;

import io.evenkeel.core.decision.HotKey;
import io.evenkeel.core.join.Side;
import io.evenkeel.doctor.causes.Costs;
import io.evenkeel.doctor.history.SparkSettings;
import io.evenkeel.doctor.plan.Metric;
import io.evenkeel.doctor.plan.PlanNode;
import io.evenkeel.doctor.run.InputRun;
import io.evenkeel.doctor.run.JoinRun;
import io.evenkeel.doctor.run.QueryRun;
import io.evenkeel.doctor.run.Series;
import io.evenkeel.doctor.run.StageRun;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** One key of one table, with the sums of all the joins on it. */
final class JoinedKey {
  private static final long BUCKET_BYTES = 128 * SparkSettings.MB;

  /** To fill more slots, buckets may be made as small as this. */
  private static final long SMALL_BUCKET_BYTES = 16 * SparkSettings.MB;

  private static final int MIN_BUCKETS = 8;

  /** The last power of two below Spark's default limit. */
  private static final int MAX_BUCKETS = 1 << 16;

  final StoredTable table;
  final List<String> columns;
  final SparkSettings settings;

  /** The keys that it is joined to, in tables of the same format. */
  final Set<JoinedKey> partners = new LinkedHashSet<>();

  Saving saving = Saving.NONE;
  long shuffledBytes;

  /** What the hottest bucket would add, where Evenkeel is not there to split it. */
  double stragglerMillis;

  double hotShare;

  /** Zero if no plan has shown it to be bucketed. */
  int buckets;

  boolean meetsSmallSide;
  private long mostBytesRead;
  private int parallelism;

  JoinedKey(StoredTable table, List<String> columns, SparkSettings settings) {
    this.table = table;
    this.columns = columns;
    this.settings = settings;
  }

  /** A power of two, so that of any two such counts one divides the other. */
  int fittingBuckets() {
    long bySize = (mostBytesRead + BUCKET_BYTES - 1) / BUCKET_BYTES;
    long bySlots = Math.min(parallelism, mostBytesRead / SMALL_BUCKET_BYTES);
    long least = Math.min(MAX_BUCKETS, Math.max(MIN_BUCKETS, Math.max(bySize, bySlots)));
    return (int) Long.highestOneBit(2 * least - 1);
  }

  void addScan(JoinRun join, TableScan scan) {
    mostBytesRead = Math.max(mostBytesRead, join.query().total(scan.node(), Metric.FILE_BYTES));
    parallelism = Math.max(parallelism, settings.parallelism(join.stage().slots()));
    buckets = Math.max(buckets, scan.buckets());
  }

  void addShuffle(JoinRun join, Side side, PlanNode shuffle, List<HotKey> hotKeys) {
    QueryRun query = join.query();
    saving = saving.plus(new Saving(Shuffles.millis(join, shuffle), query.query().millis(), 1));
    long bytes = query.total(shuffle, Metric.BYTES_WRITTEN);
    shuffledBytes += bytes;
    // Not every scan reports the size of its files.
    mostBytesRead = mostBytesRead == 0 ? bytes : mostBytesRead;
    meetsSmallSide |= side == join.largerSide() && Costs.fitsBroadcast(join, side.other());

    long hotRows = hotRows(join, side, hotKeys);
    long rows = Math.max(hotRows, query.total(shuffle, Metric.RECORDS_WRITTEN));
    hotShare = Math.max(hotShare, (double) hotRows / (double) Math.max(1, rows));
    if (!join.join().isEvenkeels()) {
      StageRun stage = join.stage();
      double hotMillis = stage.shareOfRowsRead(hotRows) * (double) stage.millis().sum();
      stragglerMillis += Math.max(0, hotMillis - (double) stage.ownMillis());
    }
  }

  /** From Evenkeel's count, from the hottest task, or from the pieces that AQE cut it into. */
  private static long hotRows(JoinRun join, Side side, List<HotKey> hotKeys) {
    InputRun input = join.input(side);
    Series rows = input.rows();
    long counted =
        hotKeys.stream()
            .mapToLong(key -> side.pick(key.leftRows(), key.rightRows()))
            .max()
            .orElse(0);
    long inHotTask = join.skew().map(skew -> rows.get(skew.worst()) - rows.typical()).orElse(0L);
    long inPieces =
        input.readerTotal(Metric.SKEWED_SPLITS)
            / Math.max(1, input.readerTotal(Metric.SKEWED_PARTITIONS))
            * rows.median();
    return counted > 0 ? counted : Math.max(0, Math.max(inHotTask, inPieces));
  }
}

package io.evenkeel.core.plan;

import io.evenkeel.core.statistics.ExchangeStatistics;
import io.evenkeel.core.statistics.KeyPrint;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Finds out how many partners the frequent keys have.
 *
 * <p>A key with a million rows on one side explodes if it has a hundred on the other, and no sketch
 * of that side can see a hundred rows among millions. So the few partitions that matter are read
 * and counted, which the host does.
 */
public final class KeyCensus {
  private static final int MAX_KEYS = 32;

  /** A key with a smaller share of its side is not followed up. */
  private static final double MIN_SHARE = 0.0005;

  /** At most this share of a side is read for counting, apart from its first partition. */
  private static final double MAX_SHARE_READ = 0.1;

  private static final long ROWS_PER_TASK = 100_000;
  private static final int MAX_TASKS = 64;

  /** Counts keys in finished exchanges. */
  public interface Counter {
    /** For each request, the rows of each of its keys. */
    List<Map<Long, Long>> count(List<Request> requests);
  }

  /** The keys to count in one input. */
  public record Request(JoinInput.Shuffled input, List<Long> keyPrints) {
    /** What to read. Each slice lies in one partition. */
    public List<Source.Slice> slices() {
      return partitions()
          .boxed()
          .flatMap(partition ->
              new Slicer(input, Source.Slice.whole(PartitionRange.of(partition)), 1)
                  .cut(tasksFor(input.statistics().rows(partition))).stream())
          .toList();
    }

    /** How many tasks the slices are worth. */
    public int tasks() {
      return tasksFor(partitions().mapToLong(input.statistics()::rows).sum());
    }

    private IntStream partitions() {
      return keyPrints.stream().mapToInt(KeyPrint::partition).distinct();
    }

    private static int tasksFor(long rows) {
      return (int) Math.min(MAX_TASKS, 1 + rows / ROWS_PER_TASK);
    }
  }

  private KeyCensus() {}

  /** For each shuffled input, the rows of its own frequent keys and those of the other inputs. */
  static IdentityHashMap<JoinInput, Map<Long, Long>> take(
      List<JoinNode> joins, double minPieceWork, Counter counter) {
    List<JoinInput.Shuffled> inputs =
        joins.stream()
            .flatMap(join -> Stream.of(join.left(), join.right()))
            .filter(JoinInput.Shuffled.class::isInstance)
            .map(JoinInput.Shuffled.class::cast)
            .toList();
    IdentityHashMap<JoinInput, Map<Long, Long>> counts = new IdentityHashMap<>();
    inputs.forEach(input -> counts.put(input, new HashMap<>(input.statistics().keyRows())));
    if (joins.stream().noneMatch(join -> join.visitsPairs() && join.splitVeto().isEmpty())) {
      return counts;
    }

    List<Map.Entry<Long, Long>> frequent = mostFrequent(inputs);
    List<Request> requests =
        inputs.stream()
            .map(input ->
                new Request(input, worthCounting(input.statistics(), frequent, minPieceWork)))
            .filter(request -> !request.keyPrints().isEmpty())
            .toList();
    if (!requests.isEmpty()) {
      List<Map<Long, Long>> answers = counter.count(requests);
      for (int i = 0; i < requests.size(); i++) {
        counts
            .computeIfAbsent(requests.get(i).input(), input -> new HashMap<>())
            .putAll(answers.get(i));
      }
    }
    return counts;
  }

  private static List<Map.Entry<Long, Long>> mostFrequent(List<JoinInput.Shuffled> inputs) {
    Map<Long, Long> frequent = new HashMap<>();
    for (JoinInput.Shuffled input : inputs) {
      double minRows = MIN_SHARE * (double) input.statistics().totalRows();
      input
          .statistics()
          .keyRows()
          .forEach((key, rows) -> {
            if (rows >= minRows) {
              frequent.merge(key, rows, Math::max);
            }
          });
    }
    return ExchangeStatistics.byFallingRows(frequent).stream()
        .limit(MAX_KEYS)
        .map(key -> Map.entry(key, frequent.getOrDefault(key, 0L)))
        .toList();
  }

  private static List<Long> worthCounting(
      ExchangeStatistics side, List<Map.Entry<Long, Long>> frequent, double minPieceWork) {
    List<Long> keys = new ArrayList<>();
    double rowsLeftToRead = MAX_SHARE_READ * (double) side.totalRows();
    for (Map.Entry<Long, Long> key : frequent) {
      double partitionRows = (double) side.rows(KeyPrint.partition(key.getKey()));
      boolean couldMatter =
          partitionRows > 1 && partitionRows * (double) key.getValue() > minPieceWork;
      if (couldMatter
          && !side.keyRows().containsKey(key.getKey())
          && (keys.isEmpty() || partitionRows <= rowsLeftToRead)) {
        keys.add(key.getKey());
        rowsLeftToRead -= partitionRows;
      }
    }
    return keys;
  }
}

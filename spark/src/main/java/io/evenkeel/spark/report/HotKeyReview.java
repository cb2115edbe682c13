package io.evenkeel.spark.report;

import static java.util.Objects.requireNonNull;

import io.evenkeel.core.decision.HotKey;
import io.evenkeel.core.join.JoinOutput;
import io.evenkeel.core.join.Side;
import io.evenkeel.core.plan.JoinInput;
import io.evenkeel.core.plan.KeyCensus;
import io.evenkeel.core.settings.Setting;
import io.evenkeel.core.settings.Settings;
import io.evenkeel.core.statistics.ExchangeStatistics;
import io.evenkeel.core.statistics.KeyPrint;
import io.evenkeel.spark.exchange.BatchShuffle;
import io.evenkeel.spark.exchange.ExchangeCensus;
import io.evenkeel.spark.exchange.ShuffleRead;
import io.evenkeel.spark.join.EvenkeelHashJoin;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToLongFunction;
import org.apache.spark.sql.execution.SparkPlan;

/** Lists the hot keys of a hash join in which the planner found skew. */
final class HotKeyReview {
  private static final int MAX_KEYS = 5;
  private static final double MIN_SHARE = 0.01;

  /** One side's finished exchange, with the rows of the keys that have been counted in it. */
  private record Input(BatchShuffle shuffle, ExchangeStatistics statistics, Map<Long, Long> rows) {
    Input(BatchShuffle shuffle) {
      this(shuffle, shuffle.statistics(), new HashMap<>(shuffle.statistics().keyRows()));
      rows.putAll(shuffle.countedKeys());
    }

    long rowsOf(long print) {
      return rows.getOrDefault(print, 0L);
    }

    long nullRows() {
      return statistics.rows(statistics.partitions());
    }
  }

  private final EvenkeelHashJoin join;

  /** Without a side that is computed in the join's stage. */
  private final Map<Side, Input> inputs = new EnumMap<>(Side.class);

  private HotKeyReview(EvenkeelHashJoin join) {
    this.join = join;
    for (Side side : Side.values()) {
      ShuffleRead.of(join.child(side))
          .ifPresent(read -> inputs.put(side, new Input(read.exchange().batches())));
    }
  }

  /** None for any other node. */
  static List<HotKey> of(SparkPlan node, Settings settings) {
    return node instanceof EvenkeelHashJoin join && join.reason().name().startsWith("SKEW_")
        ? new HotKeyReview(join).keys(settings)
        : List.of();
  }

  /** The types of the keys, if the hot keys show values. */
  static List<String> keyTypes(SparkPlan node, List<HotKey> hotKeys) {
    return node instanceof EvenkeelHashJoin join
            && hotKeys.stream().anyMatch(key -> !key.values().isEmpty())
        ? join.keys(Side.LEFT).stream().map(key -> key.dataType().simpleString()).toList()
        : List.of();
  }

  private List<HotKey> keys(Settings settings) {
    List<Long> prints =
        inputs.values().stream()
            .flatMap(input -> input.rows().keySet().stream())
            .distinct()
            .filter(print -> share(input -> input.rowsOf(print)) >= MIN_SHARE)
            .sorted(Comparator.comparingDouble(print -> -share(input -> input.rowsOf(print))))
            .limit(MAX_KEYS)
            .toList();
    countPartners(prints);
    List<HotKey> keys = new ArrayList<>();
    for (long print : prints) {
      ToLongFunction<Input> rows = input -> input.rowsOf(print);
      long left = rows(Side.LEFT, rows);
      long right = rows(Side.RIGHT, rows);
      Side larger = left >= right ? Side.LEFT : Side.RIGHT;
      List<String> values =
          settings.get(Setting.SHOW_KEYS)
              ? KeyValues.find(requireNonNull(inputs.get(larger)).shuffle(), join, larger, print)
              : List.of();
      keys.add(new HotKey(false, values, left, right, share(rows), output(left, right)));
    }
    if (share(Input::nullRows) >= MIN_SHARE) {
      long left = rows(Side.LEFT, Input::nullRows);
      long right = rows(Side.RIGHT, Input::nullRows);
      long output = output(Math.max(0, left), 0) + output(0, Math.max(0, right));
      keys.add(new HotKey(true, List.of(), left, right, share(Input::nullRows), output));
    }
    keys.sort(Comparator.comparingDouble(key -> -key.share()));
    return keys;
  }

  /** A sketch knows only frequent keys, and a hot key is seldom frequent on both sides. */
  private void countPartners(List<Long> prints) {
    ExchangeCensus census = new ExchangeCensus();
    List<Input> asked = new ArrayList<>();
    List<KeyCensus.Request> requests = new ArrayList<>();
    for (Input input : inputs.values()) {
      List<Long> unknown =
          prints.stream()
              .filter(print ->
                  !input.rows().containsKey(print)
                      && input.statistics().rows(KeyPrint.partition(print)) > 0)
              .toList();
      if (!unknown.isEmpty()) {
        asked.add(input);
        requests.add(
            new KeyCensus.Request(
                census.describe(input.shuffle(), JoinInput.Shuffled.NO_PARTITION, false), unknown));
      }
    }
    List<Map<Long, Long>> answers = requests.isEmpty() ? List.of() : census.count(requests);
    for (int i = 0; i < answers.size(); i++) {
      asked.get(i).rows().putAll(answers.get(i));
    }
  }

  private long rows(Side side, ToLongFunction<Input> rowsOfKey) {
    Input input = inputs.get(side);
    return input == null ? HotKey.UNKNOWN_ROWS : rowsOfKey.applyAsLong(input);
  }

  private double share(ToLongFunction<Input> rowsOfKey) {
    return inputs.values().stream()
        .mapToDouble(input ->
            (double) rowsOfKey.applyAsLong(input)
                / (double) Math.max(1, input.statistics().totalRows()))
        .max()
        .orElse(0);
  }

  private long output(long leftRows, long rightRows) {
    JoinOutput output = join.joinOutput();
    if (leftRows == HotKey.UNKNOWN_ROWS || rightRows == HotKey.UNKNOWN_ROWS) {
      return HotKey.UNKNOWN_ROWS;
    }
    if (leftRows == 0 || rightRows == 0) {
      return (output.unmatchedLeft() ? leftRows : 0) + (output.unmatchedRight() ? rightRows : 0);
    }
    return switch (output.pairs()) {
      case ALL -> (long) ((double) leftRows * (double) rightRows);
      case ONE_PER_LEFT_ROW -> leftRows;
      case ONE_PER_RIGHT_ROW -> rightRows;
      case NONE -> 0;
    };
  }
}

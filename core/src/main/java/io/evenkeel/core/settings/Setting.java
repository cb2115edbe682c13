package io.evenkeel.core.settings;

import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;

/** One setting. All of them are the constants of this class. */
public final class Setting<T> {
  public static final String PREFIX = "spark.evenkeel.";

  public static final Setting<Boolean> ENABLED =
      choice(
          "enabled",
          List.of(true, false),
          true,
          false,
          "`false` means `mode=off`, whatever `mode` is set to. An invalid value means `false`.");

  public static final Setting<Mode> MODE =
      choice(
          "mode",
          List.of(Mode.values()),
          Mode.ON,
          Mode.OFF,
          "`on` speeds joins up. `observe` leaves the plan alone and records what would be done."
              + " `off` gives exactly Spark's plan. An invalid value means `off`.");

  public static final Setting<Boolean> HASH_JOIN =
      toggle(
          "hashJoin.enabled",
          "Runs shuffled equi-joins on Evenkeel's columnar exchange and hash join.");

  public static final Setting<Boolean> SKEW_SPLIT =
      toggle(
          "skewSplit.enabled",
          "Splits the skewed partitions of Evenkeel's hash joins and windows.");

  public static final Setting<Boolean> BROADCAST_SPREAD =
      toggle(
          "broadcastSpread.enabled",
          "Spreads the streamed side of a broadcast join that would explode in a few tasks, or"
              + " that is a skewed shuffle.");

  public static final Setting<Boolean> RANGE_JOIN =
      toggle(
          "rangeJoin.enabled",
          "Finds the pairs of a join on inequalities through an index, with or without equality keys.");

  public static final Setting<Boolean> OR_JOIN =
      toggle("orJoin.enabled", "Runs a join on an OR of equalities as hash joins.");

  public static final Setting<Boolean> NOT_IN_JOIN =
      toggle("notInJoin.enabled", "Shuffles a NOT IN whose subquery is too large to broadcast.");

  public static final Setting<Boolean> WINDOW =
      toggle("window.enabled", "Runs window functions on Evenkeel's columnar exchange and sort.");

  public static final Setting<Boolean> SORTED_AGGREGATE =
      toggle(
          "sortedAggregate.enabled",
          "Computes `percentile`, `median`, `collect_set` and a deterministic `mode` of a large input from its sorted values.");

  public static final Setting<Boolean> FUSED_AGGREGATE =
      toggle(
          "fusedAggregate.enabled",
          "Runs a sort-based aggregate above one of Evenkeel's joins on Evenkeel's sort, in generated code.");

  public static final Setting<Boolean> KEY_FILTER =
      toggle(
          "keyFilter.enabled",
          "Finishes a join's smaller side first, and drops the other's rows, row groups and partitions by its keys.");
  public static final Setting<Boolean> DEDUPLICATE =
      toggle(
          "deduplicate.enabled",
          "Drops equal rows before the shuffle, on the right of a semi, anti or existence join.");
  public static final Setting<Boolean> EARLY_AGGREGATE =
      toggle(
          "earlyAggregate.enabled", "Begins an aggregate before the shuffle of the join below it.");
  public static final Setting<Boolean> MEASURED_BROADCAST =
      toggle(
          "measuredBroadcast.enabled",
          "Broadcasts a side that turns out to be under 30 MB, unless Spark's broadcast threshold is set.");
  public static final Setting<Boolean> BROADCAST_GUARD =
      toggle(
          "broadcastGuard.enabled",
          "Shuffles a side that Spark chose to broadcast, if it is too large in memory.");
  public static final Setting<Long> MAX_BROADCAST_BYTES =
      count(
          "broadcastGuard.maxBytes",
          256 << 20,
          "What is too large. A sixteenth of the driver's heap is used if that is less, and Spark's broadcast threshold if that is more.");
  public static final Setting<Boolean> AUTO_PARTITIONS =
      toggle(
          "autoPartitions.enabled",
          "Chooses the number of shuffle partitions for each query, unless `spark.sql.shuffle.partitions` is set.");
  public static final Setting<Boolean> SHOW_KEYS =
      choice(
          "showKeyValues.enabled",
          List.of(true, false),
          false,
          false,
          "Puts the values of hot keys into Evenkeel's events, and so into the event log and the doctor's reports.");
  public static final Setting<Long> MAX_PIECES =
      count(
          "skewSplit.maxPieces",
          10_000,
          "About the most tasks that splitting may add to one join.");

  public static final Setting<Long> MIN_PIECE_ROWS =
      count(
          "testing.minPieceRows",
          50_000,
          "No task is cut below this many rows read and produced. Tests lower it to force splits.");

  public static final Setting<Long> MAX_TABLE_BYTES =
      count(
          "testing.maxTableBytes",
          1 << 30,
          "A larger hash table or sort spills even if there is memory for it. Tests lower it to force"
              + " spills.");

  public static final Setting<Boolean> FAIL_OPEN =
      toggle(
          "testing.failOpen",
          "Falls back to Spark's plan, with a warning, if Evenkeel's planning fails. Tests turn it"
              + " off to see the error.");

  public static final List<Setting<?>> ALL =
      List.of(
          MODE,
          ENABLED,
          HASH_JOIN,
          SKEW_SPLIT,
          BROADCAST_SPREAD,
          RANGE_JOIN,
          OR_JOIN,
          NOT_IN_JOIN,
          WINDOW,
          SORTED_AGGREGATE,
          FUSED_AGGREGATE,
          KEY_FILTER,
          DEDUPLICATE,
          EARLY_AGGREGATE,
          MEASURED_BROADCAST,
          BROADCAST_GUARD,
          MAX_BROADCAST_BYTES,
          AUTO_PARTITIONS,
          SHOW_KEYS,
          MAX_PIECES,
          MIN_PIECE_ROWS,
          MAX_TABLE_BYTES,
          FAIL_OPEN);

  private final String key;
  private final T defaultValue;
  private final T valueIfInvalid;
  private final List<String> choices;
  private final Function<String, Optional<T>> parser;
  private final String description;

  private Setting(
      String name,
      T defaultValue,
      T valueIfInvalid,
      List<String> choices,
      Function<String, Optional<T>> parser,
      String description) {
    this.key = PREFIX + name;
    this.defaultValue = defaultValue;
    this.valueIfInvalid = valueIfInvalid;
    this.choices = choices;
    this.parser = parser;
    this.description = description;
  }

  public String key() {
    return key;
  }

  public String defaultText() {
    return text(defaultValue);
  }

  public String description() {
    return description;
  }

  T defaultValue() {
    return defaultValue;
  }

  T valueIfInvalid() {
    return valueIfInvalid;
  }

  /** The valid values, or none for a number. */
  List<String> choices() {
    return choices;
  }

  Optional<T> parse(String value) {
    return parser.apply(text(value).strip());
  }

  static String text(Object value) {
    return value.toString().toLowerCase(Locale.ROOT);
  }

  private static Setting<Boolean> toggle(String name, String description) {
    return choice(name, Arrays.asList(true, false), true, true, description);
  }

  private static <T> Setting<T> choice(
      String name, List<T> values, T defaultValue, T valueIfInvalid, String description) {
    return new Setting<>(
        name,
        defaultValue,
        valueIfInvalid,
        values.stream().map(Setting::text).toList(),
        given -> values.stream().filter(value -> text(value).equals(given)).findFirst(),
        description);
  }

  private static Setting<Long> count(String name, long defaultValue, String description) {
    return new Setting<>(
        name,
        defaultValue,
        defaultValue,
        List.of(),
        given ->
            Optional.of(given)
                .filter(digits -> digits.matches("[0-9]{1,10}"))
                .map(Long::valueOf)
                .filter(value -> value >= 1 && value <= Integer.MAX_VALUE),
        description);
  }
}

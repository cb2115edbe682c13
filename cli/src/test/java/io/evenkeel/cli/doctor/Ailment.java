package io.evenkeel.cli.doctor;

import io.evenkeel.doctor.diagnosis.Cause;
import io.evenkeel.doctor.diagnosis.Fix;
import io.evenkeel.doctor.history.SparkSettings;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * A query that makes stock Spark suffer from one cause. Broadcasts are off unless it asks for one.
 *
 * @param from the join, which a rewrite replaces
 * @param rest what follows the join
 */
record Ailment(
    String name,
    Cause cause,
    String columns,
    String from,
    String rest,
    Map<String, String> settings) {
  /** The query's own work on each joined row. */
  private static final String WORK =
      "event_id, sha2(repeat(concat(url, coalesce(name, '')), 16), 512)";

  private static final String SKEWED = "events LEFT JOIN users ON hot_user = user_id";
  private static final String EVEN = "events JOIN users ON even_user = user_id";

  /**
   * @param rows of the table {@code events}, to which sizes in settings are scaled
   */
  static List<Ailment> all(long rows) {
    String piece = String.valueOf(2 * rows);
    Map<String, String> lowBars =
        Map.of(SparkSettings.THRESHOLD, piece, SparkSettings.ADVISORY, piece);
    return List.of(
        of(Cause.ALREADY_SPLIT, WORK, SKEWED).with(lowBars),
        of(Cause.BELOW_THRESHOLD, WORK, SKEWED),
        of(Cause.BELOW_FACTOR, WORK, "events LEFT JOIN users ON warm_user = user_id")
            .with(lowBars)
            .with(Map.of(SparkSettings.PARTITIONS, "3")),
        of(Cause.JOIN_TYPE, "name", "users LEFT ANTI JOIN events ON user_id = hot_user")
            .with(Map.of(SparkSettings.COALESCE, "false", SparkSettings.PARTITIONS, "16")),
        of(Cause.JOIN_TYPE, WORK, "events FULL JOIN users ON hot_user = user_id")
            .named("full outer"),
        of(Cause.EXTRA_SHUFFLE, "hot_user, sum(hash(%s))".formatted(WORK), SKEWED)
            .then("GROUP BY hot_user")
            .with(lowBars),
        of(
                Cause.PLAN_SHAPE,
                WORK,
                "events JOIN (SELECT user_id, max(name) AS name FROM users GROUP BY user_id) ON hot_user = user_id")
            .named("aggregate below"),
        of(Cause.PLAN_SHAPE, WORK, "events LEFT JOIN bucketed ON hot_user = user_id")
            .with(Map.of(SparkSettings.PARTITIONS, "16")),
        of(Cause.AQE_OFF, WORK, SKEWED)
            .with(Map.of(SparkSettings.AQE, "false", SparkSettings.PARTITIONS, "32")),
        of(Cause.HIDDEN_BY_STATISTICS, WORK, SKEWED)
            .with(lowBars)
            .with(Map.of(SparkSettings.PARTITIONS, "2001")),
        of(
                Cause.HIDDEN_BY_STATISTICS,
                "sha2(repeat(concat(agent, name), 16), 512)",
                "events JOIN users ON hot_user = user_id")
            .with(Map.of(SparkSettings.PARTITIONS, "16", SparkSettings.COALESCE, "false"))
            .named("compression"),
        of(
                Cause.EXPLOSION,
                "sha2(repeat(concat(person, twin), 16), 512)",
                "people JOIN twins ON surname = twin_surname")
            .with(Map.of(SparkSettings.BROADCAST, "10MB")),
        of(
                Cause.NESTED_LOOP,
                "address, block_id",
                "requests JOIN blocks ON address BETWEEN first AND last")
            .with(Map.of(SparkSettings.BROADCAST, "10MB")),
        of(Cause.MISSED_BROADCAST, "event_id, url, label", "events JOIN shops ON shop = shop_id"),
        of(
                Cause.OVERSIZED_BROADCAST,
                "address, length(concat(address, page))",
                "requests LEFT JOIN pages ON address = page_id")
            .with(Map.of(SparkSettings.BROADCAST, "10MB")),
        of(
            Cause.HINT_IGNORED,
            "/*+ BROADCAST(shops) */ label, url",
            "shops LEFT JOIN events ON shop_id = even_user"),
        of(
                Cause.DUPLICATE_KEYS,
                "event_id, label",
                "events LEFT JOIN shops ON shop = shop_id - shop_id % 2")
            .with(Map.of(SparkSettings.BROADCAST, "10MB")),
        of(Cause.LATE_FILTER, "url, bio", "events JOIN members ON even_user = member_id"),
        of(Cause.LATE_FILTER, "name, length(page)", "pages FULL JOIN users ON page_id = user_id")
            .named("columns"),
        of(
            Cause.WINDOW_SKEW,
            "url, row_number() OVER (PARTITION BY hot_user ORDER BY event_id)",
            "events"),
        of(Cause.AGGREGATE_SKEW, "hot_user, size(collect_list(url))", "events")
            .then("GROUP BY hot_user"),
        of(Cause.WRITE_SKEW, "/*+ REPARTITION(hot_user) */ event_id, url, hot_user", "events"));
  }

  /** Needs a Spark with little memory. */
  static Ailment spill() {
    return of(Cause.SPILL, "event_id, url, agent, name", EVEN)
        .with(Map.of(SparkSettings.PARTITIONS, "2", SparkSettings.ADVISORY, "1GB"));
  }

  /** These need the functions that {@link Clinic} adds, and seconds of waiting. */
  static List<Ailment> notTheJoin() {
    Map<String, String> manyTasks =
        Map.of(SparkSettings.COALESCE, "false", SparkSettings.PARTITIONS, "64");
    return List.of(
        of(Cause.GARBAGE_COLLECTION, "name, IF(event_id = 1, collect_garbage(name), 0)", EVEN)
            .with(manyTasks),
        of(Cause.CANNOT_TELL, "name, IF(event_id = 1, stall(name), 0)", EVEN).with(manyTasks));
  }

  /** Its cause stands for none. */
  static Ailment healthy() {
    return new Ailment("healthy", Cause.CANNOT_TELL, WORK, EVEN, "", Map.of());
  }

  String sql() {
    return "SELECT %s FROM %s %s".formatted(columns, from, rest);
  }

  /** With the last line of a hint's code in place of any hint, or reading a rewrite's view. */
  String sqlWith(Fix fix) {
    String bare = columns.replaceFirst("/\\*\\+.*\\*/", "");
    return switch (fix.kind()) {
      case SETTING, ADVICE -> sql();
      case HINT ->
          "SELECT %s %s FROM %s %s"
              .formatted(fix.sql().substring(fix.sql().indexOf("/*+")), bare, from, rest);
      case REWRITE -> "SELECT %s FROM fixed_join %s".formatted(bare, rest);
    };
  }

  @Override
  public String toString() {
    return name;
  }

  private static Ailment of(Cause cause, String columns, String from) {
    return new Ailment(cause.name(), cause, columns, from, "", Map.of());
  }

  private Ailment named(String variant) {
    return new Ailment(name + " (" + variant + ")", cause, columns, from, rest, settings);
  }

  private Ailment then(String clause) {
    return new Ailment(name, cause, columns, from, clause, settings);
  }

  private Ailment with(Map<String, String> more) {
    Map<String, String> all = new HashMap<>(settings);
    all.putAll(more);
    return new Ailment(name, cause, columns, from, rest, all);
  }
}

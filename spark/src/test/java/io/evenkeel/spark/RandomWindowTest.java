package io.evenkeel.spark;

import io.evenkeel.core.decision.Reason;
import io.evenkeel.testing.Dice;
import io.evenkeel.testing.SqlTest;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Every covered function over every covered frame, with cuts inside runs of ties. On one machine
 * and without its radix sort, Spark keeps ties in the order of the input, so even {@code
 * row_number} can be compared exactly. {@code -DrandomWindows=N} runs more.
 */
@Tag("slow")
class RandomWindowTest extends SqlTest {
  private static final List<String> RANKINGS =
      List.of(
          "row_number()",
          "rank()",
          "dense_rank()",
          "percent_rank()",
          "cume_dist()",
          "ntile(#n)",
          "ntile(5000)",
          "lag(#any)",
          "lead(#any, #n)",
          "lag(#any, -#n)",
          "lag(i, #n, -1)",
          "lead(s, #n, concat('no ', i))",
          "lead(#any, 0)",
          "lag(#any, #n) IGNORE NULLS",
          "lead(#any, #n) IGNORE NULLS",
          "lead(i, #n, 99) IGNORE NULLS",
          "lag(i, 0, 99) IGNORE NULLS");
  private static final List<String> AGGREGATES =
      List.of(
          "count(*)",
          "count(#any)",
          "sum(#number)",
          "avg(#number)",
          "min(#atom)",
          "max(#atom)",
          "first(#any)",
          "last(#any)",
          "first(#any) IGNORE NULLS",
          "last(#any) IGNORE NULLS");
  private static final List<String> FRAMES =
      List.of(
          "",
          "ROWS UNBOUNDED PRECEDING",
          "ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING",
          "RANGE BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING",
          "ROWS BETWEEN UNBOUNDED PRECEDING AND #n PRECEDING",
          "ROWS BETWEEN UNBOUNDED PRECEDING AND #n FOLLOWING",
          "ROWS BETWEEN #n PRECEDING AND #n FOLLOWING",
          "ROWS BETWEEN 70 PRECEDING AND #n PRECEDING",
          "ROWS BETWEEN CURRENT ROW AND #n FOLLOWING",
          "ROWS BETWEEN #n FOLLOWING AND 70 FOLLOWING");
  private static final List<String> NUMBERS =
      List.of("i", "l", "f", "d", "small", "money", "wide", "months", "time");
  private static final List<String> OTHER_ATOMS = List.of("s", "b", "day", "flag", "bytes");
  private static final List<String> NESTED = List.of("pair", "list");

  private Dice dice;

  static IntStream seeds() {
    return IntStream.range(0, Integer.getInteger("randomWindows", 2 * FRAMES.size()));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void givesSparksRows(int seed) {
    dice = new Dice(seed);
    createTable(seed);
    set("spark.evenkeel.testing.minPieceRows", dice.pick(5, 20));
    set("spark.evenkeel.testing.maxTableBytes", dice.pick(1 << 30, 3000));
    set("spark.sql.shuffle.partitions", 5);
    set("spark.sql.sort.enableRadixSort", false);
    set("spark.sql.ansi.enabled", dice.oneIn(2));
    set("spark.sql.codegen.wholeStage", !dice.oneIn(4));
    String window =
        "%s ORDER BY %s"
            .formatted(
                dice.pick("PARTITION BY k", "PARTITION BY k", "PARTITION BY concat(k), k / 2", ""),
                order());
    String frame = FRAMES.get(seed % FRAMES.size());
    String calls =
        Stream.concat(
                AGGREGATES.stream()
                    .map(function -> "%s OVER (%s %s)".formatted(function, window, frame)),
                RANKINGS.stream()
                    .filter(any -> dice.oneIn(2))
                    .map(function -> "%s OVER (%s)".formatted(function, window)))
            .map(this::fillIn)
            .collect(Collectors.joining(", "));
    sameAsStock("SELECT id, %s FROM t".formatted(calls)).hasReasons(Reason.WINDOW_CUT);
  }

  private String order() {
    return Stream.generate(() ->
            dice.pick("tie", "tie", "tie", fillIn("#atom"))
                + dice.pick("", " DESC", " NULLS LAST", " DESC NULLS FIRST"))
        .limit(dice.pick(1, 1, 2))
        .collect(Collectors.joining(", "));
  }

  private String fillIn(String template) {
    List<String> atoms = Stream.concat(NUMBERS.stream(), OTHER_ATOMS.stream()).toList();
    return Pattern.compile("#\\w+")
        .matcher(template)
        .replaceAll(hole ->
            switch (hole.group()) {
              case "#n" -> dice.pick("1", "2", "3", "60");
              case "#number" -> dice.pickFrom(NUMBERS);
              case "#atom" -> dice.pickFrom(atoms);
              default -> dice.pickFrom(dice.oneIn(5) ? NESTED : atoms);
            });
  }

  private void createTable(int seed) {
    view(
        "t",
        """
        SELECT id, IF(pmod(hash(id, %1$s), 10) < 7, %2$s, id %% 13) AS k, nullif(pmod(hash(%1$s, id), %3$s), 1) AS tie,
          int(n) AS i, n * 100000000003 AS l, float(n / 3) AS f,
          CASE n WHEN 0 THEN -0.0D WHEN 1 THEN n - 1D WHEN 2 THEN 1e17D WHEN 3 THEN double(%4$s) ELSE n / 7D END AS d,
          CAST(n / 7 AS DECIMAL(6, 2)) AS small, CAST(n * 12345678901234.56 AS DECIMAL(18, 2)) AS money,
          CAST(n * 1e22BD / 7 AS DECIMAL(34, 4)) AS wide, make_ym_interval(0, int(n)) AS months,
          make_dt_interval(0, int(n)) AS time, concat('a long shared prefix ', n) AS s, tinyint(n) AS b,
          date_from_unix_date(int(n)) AS day, n > 0 AS flag, binary(string(n)) AS bytes,
          IF(n IS NULL, NULL, struct(n, string(n))) AS pair, array(n) AS list
        FROM (SELECT id, IF(pmod(xxhash64(id, %1$s), 100) < %5$s, NULL, xxhash64(%1$s, id) %% 90) AS n FROM range(0, 500, 1, 3))
        """
            .formatted(
                seed,
                dice.pick("7", "NULL"),
                dice.pick(3, 8, 200),
                dice.pick("'NaN'", "'-inf'", "4", "5"),
                dice.pick(10, 90)));
  }
}

package io.evenkeel.testing;

import static io.evenkeel.testing.RandomOperators.toSmallInteger;
import static io.evenkeel.testing.StoredTables.joinSql;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.expr;

import io.evenkeel.testing.Program.Action;
import io.evenkeel.testing.Program.Step;
import io.evenkeel.testing.Program.View;
import io.evenkeel.testing.ProgramSettings.Profile;
import io.evenkeel.testing.Relation.Field;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;

/**
 * Generates a program whose result Spark does not leave open: a scan of a fact table, joins to the
 * dimension and other steps, and an action. The dimension has at most two rows for a key, which
 * bounds every join's output.
 */
final class RandomProgram {
  /** The dimension's rows after a selective filter, few enough for Spark's nested loop join. */
  private static final int FEW_ROWS = 150;

  private final StoredTables tables;
  private final Profile profile;
  private final Dice dice;
  private final RandomOperators operators;
  private final List<View> views = new ArrayList<>();
  private final String factTable;
  private final List<StoredKeyType> keyTypes = new ArrayList<>();
  private boolean dependsOnPlan;

  RandomProgram(StoredTables tables, Profile profile, Dice dice) {
    this.tables = tables;
    this.profile = profile;
    this.dice = dice;
    operators = new RandomOperators(dice);
    factTable =
        dice.pick(
            StoredTables.SKEWED_FACTS,
            StoredTables.SKEWED_FACTS,
            StoredTables.SKEWED_FACTS,
            StoredTables.SKEWED_FACTS,
            StoredTables.ORC_FACTS,
            StoredTables.PARTITIONED_FACTS);
    keyTypes.add(
        factTable.equals(StoredTables.PARTITIONED_FACTS) && !dice.oneIn(4)
            ? tables.getPartitionKey()
            : dice.pick(StoredKeyType.values()));
    StoredKeyType secondType = dice.pick(StoredKeyType.values());
    if (secondType.getDomain() != keyTypes.get(0).getDomain()) {
      keyTypes.add(secondType);
    }
  }

  /**
   * Whether the program's result is determined only by the plan that Spark chooses for it, so that
   * the reference must run under the same settings.
   */
  boolean dependsOnPlan() {
    return dependsOnPlan;
  }

  Program generate() {
    if (dice.oneIn(16)) {
      return finish(createFileNameAboveJoin(), Action.COLLECT);
    }
    Relation rows = scanFacts();
    if (dice.oneIn(5)) {
      return finish(addSelectiveJoin(rows), Action.COLLECT);
    }
    if (dice.oneIn(4)) {
      rows = addStep(rows);
    }
    boolean hasExactKey = rows.columns().get(1).hasOneFormPerValue();
    if (hasExactKey && dice.oneIn(6)) {
      return finishWithSortedGroups(rows);
    }
    rows = addJoin(rows);
    for (int stepCount = dice.pick(0, 0, 1, 1, 2); stepCount > 0; stepCount--) {
      rows = dice.oneIn(3) ? addJoin(rows) : addStep(rows);
    }
    return switch (dice.below(10)) {
      case 0, 1, 6 -> finish(addKeyAggregate(rows), Action.COLLECT);
      case 2 -> finish(operators.addAggregate(rows), Action.COLLECT);
      case 3 -> finish(rows, dice.pick(Action.WRITE_PARQUET, Action.WRITE_ORC));
      case 4 -> finish(rows, dice.pick(Action.WRITE_PARQUET, Action.WRITE_PARTITIONED_PARQUET));
      case 5 -> {
        Relation exactRows = selectExactColumns(rows);
        yield finish(exactRows, Action.COLLECT_IN_ORDER, createTotalOrder(exactRows));
      }
      default -> finish(rows, Action.COLLECT);
    };
  }

  /** Columns c0, the keys from c1 on, and the row id. */
  private Relation scanFacts() {
    List<Field> fields = listStoredFields();
    fields.add(
        new Field(
            dice.oneIn(20) ? "id + pmod(hash(input_file_name()), 1000)" : "id", Domain.ROW_ID));
    return Relation.selecting(fields, factTable, StoredTables.FACT_ROWS);
  }

  private List<Field> listStoredFields() {
    List<Field> fields = new ArrayList<>(List.of(new Field("c0", Domain.INT)));
    keyTypes.forEach(type -> fields.add(new Field(type.getColumnName(), type.getDomain())));
    return fields;
  }

  private Relation scanDimension(String filter, int rowCount) {
    Relation rows =
        Relation.selecting(
            listStoredFields(), StoredTables.DIMENSION + " WHERE " + filter, rowCount);
    return dice.oneIn(12) ? addView(rows, new Step("persist()", Dataset::persist)) : rows;
  }

  private Relation scanFewKeys() {
    int number =
        dice.oneIn(2) ? tables.getHotNumber() : dice.pickFrom(StoredTables.SPECIAL_NUMBERS);
    String filter =
        switch (dice.below(4)) {
          case 0 -> "n IN (%s, %s)".formatted(number, dice.pickFrom(StoredTables.SPECIAL_NUMBERS));
          case 1, 2 -> "abs(n - %s) <= %s".formatted(number, dice.pick(0, 3, 60));
          default ->
              "n IS NULL OR n %% 23 = %s OR n IN (%s)"
                  .formatted(dice.below(23), joinSql(StoredTables.SPECIAL_NUMBERS.stream()));
        };
    return scanDimension(filter, FEW_ROWS);
  }

  /** More keys than a scan is given as a list, so that it gets their bounds. */
  private Relation scanManyKeys() {
    return scanDimension(
        dice.pick("n % 5 < 3", "n % 5 < 3 AND n > 0", "n < 1200", "n > 800", "true"),
        StoredKeyType.MAX_NUMBER);
  }

  private Relation addJoin(Relation input) {
    return switch (dice.below(13)) {
      case 0, 1 -> operators.addExistenceJoin(input, scanFewKeys());
      case 2 -> addJoinToRepeatedKeys(input);
      case 3, 4 -> {
        Relation dimension = scanFewKeys();
        yield joinRelations(input, dimension, operators.createJoinCondition(input, dimension));
      }
      case 5, 8 -> {
        Relation dimension = scanFewKeys();
        yield joinRelations(input, dimension, operators.createNonEquiCondition(input, dimension));
      }
      case 6, 7 -> joinRelations(input, scanManyKeys(), "l.c1 = r.c1");
      default ->
          profile == Profile.DEFAULTS_WITH_LARGE_ESTIMATES && dice.oneIn(2)
              ? addJoinToWideRows(input)
              : joinRelations(input, scanFewKeys(), "l.c1 = r.c1");
    };
  }

  /** The shape in which a runtime filter always reaches the scan. */
  private Relation addSelectiveJoin(Relation input) {
    String condition = keyTypes.size() > 1 && dice.oneIn(2) ? " AND l.c2 = r.c2" : "";
    return joinRelations(
        input, "INNER", dice.oneIn(4) ? scanManyKeys() : scanFewKeys(), "l.c1 = r.c1" + condition);
  }

  private Relation joinRelations(Relation input, Relation dimension, String condition) {
    String type = dice.pick("INNER", "INNER", "LEFT", "RIGHT", "FULL");
    return joinRelations(input, type, dimension, condition);
  }

  private Relation joinRelations(
      Relation input, String type, Relation dimension, String condition) {
    List<Field> fields = new ArrayList<>(input.fields("l"));
    fields.add(dice.pickFrom(dimension.fields("r")));
    List<String> sides = List.of(input.as("l"), dimension.as("r"));
    int firstSide = dice.oneIn(4) ? 1 : 0;
    return Relation.selecting(
        fields,
        "%s %s JOIN %s ON %s"
            .formatted(sides.get(firstSide), type, sides.get(1 - firstSide), condition),
        input.rows());
  }

  private Relation addJoinToRepeatedKeys(Relation input) {
    Relation repeatedKeys =
        Relation.selecting(
            listStoredFields(),
            dice.pick(StoredTables.PARTITIONED_FACTS, StoredTables.SKEWED_FACTS)
                + " WHERE id % 2 = 1",
            StoredTables.FACT_ROWS);
    return Relation.selecting(
        input.fields("l"),
        "%s %s JOIN %s ON l.c1 = r.c1"
            .formatted(input.as("l"), dice.pick("SEMI", "ANTI"), repeatedKeys.as("r")),
        input.rows());
  }

  /** A side of 12 MB, which is above Spark's broadcast threshold and below Evenkeel's. */
  private Relation addJoinToWideRows(Relation input) {
    Relation dimension = scanDimension("n > 1200 AND n % 40 = 1", 20);
    List<Field> fields = new ArrayList<>(input.fields("l"));
    fields.add(toSmallInteger("int(startswith(r.padding, string(l.c0)))"));
    return Relation.selecting(
        fields,
        "%s LEFT JOIN (SELECT c1, repeat(string(c0), 150000) AS padding FROM %s) r ON l.c1 = r.c1"
            .formatted(input.as("l"), dimension.as("t")),
        input.rows());
  }

  /** Keeps the types of c0 and of the key c1. */
  private Relation addStep(Relation input) {
    String column = "c" + dice.pick(1, 1, dice.below(input.columns().size()));
    int partitionCount = dice.pick(1, 3, 5);
    return switch (dice.below(12)) {
      case 0, 1 -> operators.addWindow(input);
      case 2, 3, 4 -> addOrderedWindow(input);
      case 5, 6 -> addView(input, new Step("persist()", Dataset::persist));
      case 7 ->
          addView(
              input,
              dice.pick(
                  new Step(
                      "repartition(%s)".formatted(partitionCount),
                      rows -> rows.repartition(partitionCount)),
                  new Step(
                      "repartition(%s, %s)".formatted(partitionCount, column),
                      rows -> rows.repartition(partitionCount, col(column))),
                  new Step(
                      "repartitionByRange(%s, %s)".formatted(partitionCount, column),
                      rows -> rows.repartitionByRange(partitionCount, col(column)))));
      case 8 ->
          addView(
              input,
              new Step(
                  "sortWithinPartitions(%s)".formatted(column),
                  rows -> rows.sortWithinPartitions(column)));
      case 9 -> dice.oneIn(2) ? operators.addFilter(input) : operators.addUnion(input);
      default -> {
        if (!input.columns().stream().allMatch(Domain::hasOneFormPerValue)) {
          yield operators.addRepartition(input);
        }
        yield dice.oneIn(2)
            ? addView(input, new Step("dropDuplicates()", Dataset::dropDuplicates))
            : addView(
                input, createTotalOrder(input), new Step("limit(900)", rows -> rows.limit(900)));
      }
    };
  }

  /** Rows that tie in the window's order are equal, so any order of them gives one multiset. */
  private Relation addOrderedWindow(Relation input) {
    List<Field> fields = new ArrayList<>(input.fields("t"));
    String order =
        "xxhash64(%s)".formatted(joinSql(fields.stream().map(RandomProgram::toExactSql)));
    String function = dice.pick("row_number()", "lag(t.c0)", "lead(t.c0, 2)", "sum(t.c0)");
    fields.add(
        toSmallInteger(
            "%s OVER (%s ORDER BY %s)"
                .formatted(function, dice.oneIn(5) ? "" : "PARTITION BY t.c1", order)));
    return Relation.selecting(fields, input.as("t"), input.rows());
  }

  /** Text tells -0.0 from 0.0, which a hash or a comparison does not. */
  private static String toExactSql(Field field) {
    return field.domain().hasOneFormPerValue() ? field.sql() : "string(%s)".formatted(field.sql());
  }

  /** Mostly functions that can begin below the join. */
  private Relation addKeyAggregate(Relation input) {
    List<Field> fields = input.fields("t");
    Field key = dice.oneIn(2) ? fields.get(1) : fields.get(fields.size() - 1);
    Field group = key.domain().hasOneFormPerValue() ? key : fields.get(0);
    return Relation.selecting(
        List.of(
            new Field("count(*)", Domain.BIGINT),
            new Field(
                dice.pick("sum(t.c0)", "sum(t.c0)", "max(t.c0)", "count(t.c0)", "median(t.c0)"),
                Domain.BIGINT),
            group),
        input.as("t") + " GROUP BY " + group.sql(),
        input.rows());
  }

  private static Relation selectExactColumns(Relation input) {
    return Relation.selecting(
        input.fields("t").stream().filter(field -> field.domain().hasOneFormPerValue()).toList(),
        input.as("t"),
        input.rows());
  }

  /** Sorts by every column, beginning with the key. */
  private Step createTotalOrder(Relation input) {
    int columnCount = input.columns().size();
    boolean isDescending = dice.oneIn(3);
    Column[] order =
        IntStream.rangeClosed(1, columnCount)
            .mapToObj(index -> col("c" + index % columnCount))
            .map(column -> isDescending ? column.desc() : column)
            .toArray(Column[]::new);
    return new Step(
        "orderBy(%s)".formatted(joinSql(Stream.of(order))), rows -> rows.orderBy(order));
  }

  /**
   * A join, a sort, and an aggregate that observes the order. Spark determines the result only if
   * its plan has no shuffle after the sort, so each key must be in one partition before it.
   */
  private Program finishWithSortedGroups(Relation input) {
    dependsOnPlan = true;
    String value = "xxhash64(%s)".formatted(joinSql(input.fields("l").stream().map(Field::sql)));
    Relation joined =
        Relation.selecting(
            List.of(new Field(value, Domain.BIGINT), input.fields("l").get(1)),
            "%s %s JOIN %s ON l.c1 = r.c1"
                .formatted(
                    input.as("l"),
                    dice.pick("INNER", "LEFT", "SEMI"),
                    (dice.oneIn(2) ? scanManyKeys() : scanFewKeys()).as("r")),
            input.rows());
    List<Step> steps = new ArrayList<>();
    if (dice.oneIn(5)) {
      steps.add(new Step("orderBy(c0).coalesce(1)", rows -> rows.orderBy("c0").coalesce(1)));
    } else {
      if (profile != Profile.NO_BROADCASTS || dice.oneIn(5)) {
        steps.add(new Step("repartition(c1)", rows -> rows.repartition(col("c1"))));
      }
      steps.add(
          dice.pick(
              new Step("sortWithinPartitions(c0)", rows -> rows.sortWithinPartitions("c0")),
              new Step(
                  "sortWithinPartitions(c1, c0 DESC)",
                  rows -> rows.sortWithinPartitions(col("c1"), col("c0").desc()))));
    }
    String function = dice.pick("first(c0)", "last(c0)", "collect_list(c0)");
    steps.add(
        dice.oneIn(3)
            ? new Step("dropDuplicates(c1)", rows -> rows.dropDuplicates("c1"))
            : new Step(
                "groupBy(c1).agg(%s)".formatted(function),
                rows -> rows.groupBy("c1").agg(expr(function).as("c0"))));
    return finish(joined, Action.COLLECT, steps.toArray(Step[]::new));
  }

  /** Spark rejects the function above two file scans, so the other side is a range. */
  private Relation createFileNameAboveJoin() {
    dependsOnPlan = true;
    int start = tables.getHotNumber() - 50;
    return Relation.selecting(
        List.of(new Field("l.id", Domain.ROW_ID), new Field("input_file_name()", Domain.STRING)),
        "%s l %s JOIN range(%s, %s, 1, 1) r ON %s"
            .formatted(
                factTable,
                dice.pick("INNER", "LEFT", "SEMI"),
                start,
                start + FEW_ROWS,
                dice.pick(
                    "l.c0 = r.id", "l.c0 BETWEEN r.id AND r.id + 1", "l.c0 = r.id OR l.id = r.id")),
        StoredTables.FACT_ROWS);
  }

  private Relation addView(Relation input, Step... steps) {
    String name = "view" + views.size();
    views.add(new View(name, input.sql(), List.of(steps)));
    return new Relation("SELECT * FROM " + name, input.columns(), input.rows());
  }

  private Program finish(Relation input, Action action, Step... steps) {
    addView(input, steps);
    return new Program(List.copyOf(views), action);
  }
}

package io.evenkeel.testing;

import io.evenkeel.testing.Relation.Field;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** A few skewed tables with columns of random types, some in Parquet and some in memory. */
public final class RandomSchema {
  private static final List<Integer> TABLE_ROWS = List.of(2, 12, 40, 70, 110, 600);

  private final Dice dice;
  private final List<Relation> tables = new ArrayList<>();

  /** Makes the tables as views of the session. */
  public RandomSchema(SparkSession session, long seed) {
    dice = new Dice(seed);
    // Few types, so that any two tables have some in common.
    List<Domain> domains =
        Stream.generate(() -> dice.pickFrom(Domain.available())).limit(3).toList();
    for (int rows : TABLE_ROWS) {
      List<Field> fields =
          new ArrayList<>(List.of(new Field(Domain.INT.from(number(rows)), Domain.INT)));
      for (int more = 1 + dice.below(4); more > 0; more--) {
        Domain domain = dice.pickFrom(domains);
        fields.add(new Field(domain.from(number(rows)), domain));
      }
      Relation source =
          Relation.selecting(
              fields, "range(0, %s, 1, %s)".formatted(rows, dice.pick(1, 2, 3)), rows);
      store(session.sql(source.sql())).createOrReplaceTempView("t" + rows);
      tables.add(new Relation("SELECT * FROM t" + rows, source.columns(), rows));
    }
  }

  public List<String> views() {
    return TABLE_ROWS.stream().map(rows -> "t" + rows).toList();
  }

  List<Relation> tables() {
    return tables;
  }

  private String number(int rows) {
    int salt = dice.below(1000);
    return "(CASE WHEN pmod(hash(id, %s), 100) < %s THEN %s WHEN pmod(hash(%s, id), %s) = 0 THEN NULL ELSE pmod(xxhash64(id, %s), %s) END)"
        .formatted(
            salt,
            dice.pick(0, 0, 15, 40),
            dice.pick("7", "7", "8", "NULL"),
            salt,
            dice.pick(11, 1000),
            salt,
            Math.max(20, rows));
  }

  private Dataset<Row> store(Dataset<Row> rows) {
    if (dice.oneIn(3)) {
      String path = TestSpark.newDirectory().resolve("table").toString();
      rows.write().parquet(path);
      return rows.sparkSession().read().parquet(path);
    }
    return rows.sparkSession().createDataFrame(rows.collectAsList(), rows.schema());
  }
}

package io.evenkeel.testing;

import static io.evenkeel.testing.StoredKeyType.CENTER;
import static io.evenkeel.testing.StoredKeyType.MAX_NUMBER;
import static io.evenkeel.testing.StoredKeyType.YEAR_ONE_NUMBER;

import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.DataFrameWriter;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;

/**
 * The files that random programs read, as views of a session. Each table has a row id, a small
 * integer c0 near its key number n, and a column for each {@link StoredKeyType}.
 */
public final class StoredTables implements AutoCloseable {
  /** Skewed, and clustered by key in small row groups, with old and legacy files among them. */
  static final String SKEWED_FACTS = "skewed_facts";

  static final String ORC_FACTS = "orc_facts";

  /** Has only {@link #SPECIAL_NUMBERS}, and is partitioned by one of its keys. */
  static final String PARTITIONED_FACTS = "partitioned_facts";

  /** Every key number and NULL, in one or two rows each. */
  static final String DIMENSION = "dimension";

  static final int FACT_ROWS = 3000;

  /** Both extremes, and a number from each range in which some key type changes its form. */
  static final List<Integer> SPECIAL_NUMBERS =
      List.of(0, YEAR_ONE_NUMBER, CENTER - 5, CENTER, CENTER + 1, 1450, 1700, MAX_NUMBER);

  private static final int ROW_GROUP_ROWS = 200;

  private final SparkSession session;
  private final Dice dice;
  private final Path directory = TestSpark.newDirectory();
  private final int hotNumber;
  private final StoredKeyType partitionKey;

  public StoredTables(SparkSession session, long seed) {
    this.session = session;
    dice = new Dice(seed);
    hotNumber = dice.oneIn(2) ? CENTER : dice.pickFrom(SPECIAL_NUMBERS);
    partitionKey =
        dice.pick(
            StoredKeyType.DATE,
            StoredKeyType.SMALLINT,
            StoredKeyType.BIGINT,
            StoredKeyType.DECIMAL,
            StoredKeyType.WIDE_DECIMAL);
    session.conf().set("spark.sql.session.timeZone", dice.pick("UTC", "America/Los_Angeles"));
    ProgramSettings.createReference().applyDuring(session, this::writeTables);
  }

  int getHotNumber() {
    return hotNumber;
  }

  StoredKeyType getPartitionKey() {
    return partitionKey;
  }

  @Override
  public void close() {
    TestSpark.deleteDirectory(directory);
  }

  private Void writeTables() {
    String anyNumber = "pmod(xxhash64(id, %s), %s)".formatted(dice.below(1000), MAX_NUMBER + 1);
    String specialNumber =
        "element_at(array(%s), int(id %% %s) + 1)"
            .formatted(joinSql(SPECIAL_NUMBERS.stream()), SPECIAL_NUMBERS.size());
    String uniformNumber =
        "CASE WHEN id < 40 THEN %s WHEN id < 60 THEN NULL ELSE %s END"
            .formatted(specialNumber, anyNumber);
    String skewedNumber =
        "CASE WHEN id %% 7 < 3 THEN %s WHEN id %% 7 < %s THEN NULL ELSE %s END"
            .formatted(hotNumber, dice.pick(3, 4), uniformNumber);

    Dataset<Row> skewedRows = generateFacts(skewedNumber).localCheckpoint();
    writeEvolvedParquet(SKEWED_FACTS, skewedRows);

    // Spark's ORC writer converts timestamps through java.sql.Timestamp, where extremes overflow.
    Dataset<Row> orcRows = skewedRows.where("n IS NULL OR n NOT IN (0, %s)".formatted(MAX_NUMBER));
    orcRows.write().option("orc.row.index.stride", 1000).orc(getPath(ORC_FACTS));
    createView(ORC_FACTS, "orc", orcRows.schema());

    Dataset<Row> partitionedRows =
        generateFacts("IF(id %% 7 < 2, %s, %s)".formatted(hotNumber, specialNumber));
    createWriter(partitionedRows)
        .partitionBy(partitionKey.getColumnName())
        .parquet(getPath(PARTITIONED_FACTS));
    createView(PARTITIONED_FACTS, "parquet", partitionedRows.schema());

    // One row group, so that a filter's measured selectivity is not hidden by Spark's own pruning.
    Dataset<Row> dimensionRows =
        generateRows(
            MAX_NUMBER + 203,
            "CASE WHEN id <= %1$s THEN id WHEN id <= %1$s + 2 THEN NULL ELSE id %% 200 * 10 END"
                .formatted(MAX_NUMBER),
            "n");
    dimensionRows.write().parquet(getPath(DIMENSION));
    createView(DIMENSION, "parquet", dimensionRows.schema());
    return null;
  }

  private void writeEvolvedParquet(String table, Dataset<Row> rows) {
    String isOld = "abs(n - %s) <= 120 AND id %% 2 = 0".formatted(CENTER);
    String isLegacy = "abs(n - %s) <= 200 AND id %% 2 = 0".formatted(YEAR_ONE_NUMBER);
    Dataset<Row> oldRows =
        rows.where(isOld)
            .selectExpr(
                Stream.concat(
                        Stream.of("id", "n", "c0"),
                        Stream.of(StoredKeyType.values()).map(StoredKeyType::createNarrowColumnSql))
                    .toArray(String[]::new));
    appendParquet(table, oldRows, dice.pick("LEGACY", "CORRECTED"), "TIMESTAMP_MILLIS");
    appendParquet(table, rows.where(isLegacy), "LEGACY", dice.pick("INT96", "TIMESTAMP_MICROS"));
    appendParquet(
        table,
        rows.where("n IS NULL OR NOT (%s OR %s)".formatted(isOld, isLegacy)),
        "CORRECTED",
        "TIMESTAMP_MICROS");
    createView(table, "parquet", rows.schema());
  }

  private void appendParquet(
      String table, Dataset<Row> rows, String rebaseMode, String timestampType) {
    new SessionSettings()
        .set("spark.sql.parquet.datetimeRebaseModeInWrite", rebaseMode)
        .set("spark.sql.parquet.int96RebaseModeInWrite", rebaseMode)
        .set("spark.sql.parquet.outputTimestampType", timestampType)
        .set("spark.sql.parquet.writeLegacyFormat", dice.oneIn(4))
        .applyDuring(
            session,
            () -> {
              createWriter(rows).mode("append").parquet(getPath(table));
              return null;
            });
  }

  private static DataFrameWriter<Row> createWriter(Dataset<Row> rows) {
    return rows.write()
        .option("parquet.block.size", 1)
        .option("parquet.page.size.row.check.min", ROW_GROUP_ROWS)
        .option("parquet.page.size.row.check.max", ROW_GROUP_ROWS);
  }

  private Dataset<Row> generateFacts(String number) {
    return generateRows(FACT_ROWS, number, "n + id % 3").sortWithinPartitions("n");
  }

  private Dataset<Row> generateRows(int rowCount, String number, String c0) {
    Function<StoredKeyType, String> toColumn =
        type ->
            "IF(n IS NULL, NULL, %s) AS %s".formatted(type.createValueSql(), type.getColumnName());
    return session.sql(
        "SELECT id, n, int(%s) AS c0, %s FROM (SELECT *, %s FROM (SELECT id, int(%s) AS n FROM range(0, %s, 1, 1)))"
            .formatted(
                c0,
                joinSql(Stream.of(StoredKeyType.values()).map(toColumn)),
                StoredKeyType.TEMPLATE_INPUTS,
                number,
                rowCount));
  }

  private void createView(String table, String format, StructType schema) {
    session
        .read()
        .format(format)
        .schema(schema)
        .load(getPath(table))
        .createOrReplaceTempView(table);
  }

  private String getPath(String table) {
    return directory.resolve(table).toString();
  }

  static String joinSql(Stream<?> items) {
    return items.map(String::valueOf).collect(Collectors.joining(", "));
  }
}

package io.evenkeel.testing;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.net.URI;
import java.util.List;
import java.util.function.Supplier;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.BeforeEach;

/** Compares the bytes and files of a table written with the extension on and off. */
public abstract class WriteTest extends SqlTest {
  protected static final double MAX_RATIO = 1.1;
  protected static final String JOIN = "SELECT * FROM orders JOIN customers USING (k)";
  protected static final String UNIFORM_KEY = "pmod(xxhash64(id), 2200)";
  protected static final String SKEWED_KEY = "IF(id % 10 < 7, 7, pmod(xxhash64(id), 2000))";

  /** The decision of the last operator before a write. */
  protected record WriteDecision(String reason, int splitCount, List<String> savings) {}

  private record WrittenTable(long byteCount, long fileCount, String checksum) {}

  @BeforeEach
  final void createTables() {
    spark.conf().unset("spark.sql.shuffle.partitions");
    set("spark.evenkeel.testing.minPieceRows", 2000);
    // Small pages stand in for a table whose dictionaries do not fit.
    set("parquet.enable.dictionary", false);
    set("parquet.page.size", 4096);
    view(
        "customers",
        "SELECT id AS k, sha2(string(id), 256) AS address, int(id % 5) AS country FROM range(0, 2000, 1, 2)");
    createOrders(UNIFORM_KEY);
  }

  protected final void createOrders(String key) {
    view(
        "orders",
        "SELECT %s AS k, id, int(id div 10 %% 6) AS day FROM range(0, 60000, 1, 6)".formatted(key));
  }

  /**
   * @param write writes a new table on each call, and returns its rows
   */
  protected final WriteDecision assertSameFiles(Supplier<Dataset<Row>> write) {
    WrittenTable expected = withoutEvenkeel(() -> measureTable(write.get()));
    Dataset<Row> table = write.get();
    WriteDecision decision = getLatestDecision();
    WrittenTable actual = withoutEvenkeel(() -> measureTable(table));
    assertThat(actual.checksum()).isEqualTo(expected.checksum());
    assertThat((double) actual.byteCount())
        .as("bytes")
        .isLessThanOrEqualTo(MAX_RATIO * (double) expected.byteCount());
    assertThat((double) actual.fileCount())
        .as("files")
        .isLessThanOrEqualTo(MAX_RATIO * (double) expected.fileCount() + decision.splitCount());
    return decision;
  }

  protected final WriteDecision getLatestDecision() {
    Row latest =
        spark
            .sql("SELECT reason, splits, savings FROM evenkeel_decisions()")
            .collectAsList()
            .get(0);
    return new WriteDecision(latest.getString(0), latest.getInt(1), latest.getList(2));
  }

  private static WrittenTable measureTable(Dataset<Row> table) {
    // A table format's directory also holds files that its current version does not use.
    List<File> files =
        table
            .selectExpr("input_file_name()")
            .distinct()
            .as(Encoders.STRING())
            .collectAsList()
            .stream()
            .map(name -> new File(URI.create(name).getPath()))
            .toList();
    assertThat(files).isNotEmpty().allMatch(File::isFile);
    return new WrittenTable(
        files.stream().mapToLong(File::length).sum(),
        files.size(),
        table.selectExpr("count(*)", "sum(hash(*))").first().toString());
  }
}

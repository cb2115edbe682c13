package io.evenkeel.cli.compare;

import io.evenkeel.cli.compare.RowHasher.Floats;
import io.evenkeel.cli.session.Scala;
import java.io.Serializable;
import java.util.Iterator;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.execution.QueryExecution;
import org.apache.spark.sql.types.StructType;

/**
 * A multiset of rows, reduced to its size and the sum of its rows' hashes. The sums wrap around,
 * and so do not depend on the order of rows.
 *
 * @param checksumWithoutFloats the same as {@code checksum}, but blind to floating-point values
 */
public record Digest(long rows, long checksum, long checksumWithoutFloats) implements Serializable {
  /** Reads the rows from outside the plan, so that the optimiser can drop no column and no sort. */
  public static Digest of(Dataset<Row> query) {
    StructType schema = query.schema();
    QueryExecution execution = query.queryExecution();
    return Scala.asSqlExecution(
        execution,
        () ->
            execution
                .toRdd()
                .toJavaRDD()
                .mapPartitions(rows -> List.of(of(rows, schema)).iterator())
                .fold(new Digest(0, 0, 0), Digest::plus));
  }

  private static Digest of(Iterator<InternalRow> rows, StructType schema) {
    RowHasher whole = new RowHasher(schema, Floats.HASHED);
    RowHasher withoutFloats = new RowHasher(schema, Floats.IGNORED);
    boolean hasFloats = schema.existsRecursively(RowHasher::isFloat);
    long count = 0;
    long checksum = 0;
    long checksumWithoutFloats = 0;
    while (rows.hasNext()) {
      InternalRow row = rows.next();
      long hash = whole.hash(row);
      count++;
      checksum += hash;
      checksumWithoutFloats += hasFloats ? withoutFloats.hash(row) : hash;
    }
    return new Digest(count, checksum, checksumWithoutFloats);
  }

  private Digest plus(Digest other) {
    return new Digest(
        rows + other.rows,
        checksum + other.checksum,
        checksumWithoutFloats + other.checksumWithoutFloats);
  }
}

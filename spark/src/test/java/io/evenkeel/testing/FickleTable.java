package io.evenkeel.testing;

import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.connector.catalog.SupportsRead;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.catalog.TableCapability;
import org.apache.spark.sql.connector.catalog.TableProvider;
import org.apache.spark.sql.connector.expressions.Transform;
import org.apache.spark.sql.connector.read.Batch;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReader;
import org.apache.spark.sql.connector.read.PartitionReaderFactory;
import org.apache.spark.sql.connector.read.Scan;
import org.apache.spark.sql.connector.read.ScanBuilder;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/**
 * A table of the ids 0 to 7,999 in four partitions, which gives them in a new order on each read.
 */
public final class FickleTable
    implements TableProvider, SupportsRead, Scan, Batch, PartitionReaderFactory {
  public static final int PARTITIONS = 4;
  public static final AtomicIntegerArray READS = new AtomicIntegerArray(PARTITIONS);

  /** The partition whose next read fails half way, or -1. */
  public static volatile int failing = -1;

  private static final long serialVersionUID = 1;
  private static final int ROWS = 2000;

  /** Steps that are coprime with the row count, so that each visits every row. */
  private static final int[] STEPS = {1, 7, 1999, 13, 1001};

  private record Part(int index) implements InputPartition {}

  @Override
  public StructType inferSchema(CaseInsensitiveStringMap options) {
    return readSchema();
  }

  @Override
  public Table getTable(
      StructType schema, Transform[] partitioning, Map<String, String> properties) {
    return this;
  }

  @Override
  public String name() {
    return "fickle";
  }

  @Override
  @SuppressWarnings("deprecation") // Its replacement is not in every Spark line.
  public StructType schema() {
    return readSchema();
  }

  @Override
  public Set<TableCapability> capabilities() {
    return Set.of(TableCapability.BATCH_READ);
  }

  @Override
  public ScanBuilder newScanBuilder(CaseInsensitiveStringMap options) {
    return () -> this;
  }

  @Override
  public StructType readSchema() {
    return StructType.fromDDL("id BIGINT");
  }

  @Override
  public Batch toBatch() {
    return this;
  }

  @Override
  public InputPartition[] planInputPartitions() {
    return IntStream.range(0, PARTITIONS).mapToObj(Part::new).toArray(InputPartition[]::new);
  }

  @Override
  public PartitionReaderFactory createReaderFactory() {
    return this;
  }

  @Override
  public PartitionReader<InternalRow> createReader(InputPartition partition) {
    int index = ((Part) partition).index();
    int step = STEPS[READS.getAndIncrement(index) % STEPS.length];
    return new PartitionReader<>() {
      private int row = -1;

      @Override
      public boolean next() {
        if (row == ROWS / 2 && failing == index) {
          failing = -1;
          throw new IllegalStateException("injected fault");
        }
        return ++row < ROWS;
      }

      @Override
      public InternalRow get() {
        return new GenericInternalRow(
            new Object[] {(long) index * ROWS + (long) row * step % ROWS});
      }

      @Override
      public void close() {}
    };
  }
}

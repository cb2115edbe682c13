package io.evenkeel.spark.interop;

import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.catalyst.expressions.BasePredicate;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.InterpretedPredicate;
import org.apache.spark.sql.execution.FileSourceScanExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.datasources.FileIndex;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.PartitionDirectory;
import org.apache.spark.sql.types.StructType;
import scala.Option;
import scala.collection.immutable.Seq;

/**
 * Adds filters to a file scan without passing them to its {@link FileIndex}. An index may log its
 * filters, run a query with them, or convert them to another type system, as Delta and the Hive
 * metastore do.
 */
public final class PrunedScans {
  private PrunedScans() {}

  /**
   * @param partitionFilters evaluated here, on the partition values that the scan would output
   * @param readerFilters passed only to the scan's file format
   */
  public static SparkPlan copyWithFilters(
      FileSourceScanExec scan, List<Expression> partitionFilters, List<Expression> readerFilters) {
    HadoopFsRelation relation = scan.relation();
    List<BasePredicate> predicates =
        partitionFilters.stream()
            .map(filter -> createPredicate(filter, relation.partitionSchema()))
            .toList();
    return Defaults.copy(
        scan,
        Map.of(
            "relation",
            new HadoopFsRelation(
                new PruningFileIndex(relation, predicates, readerFilters),
                relation.partitionSchema(),
                relation.dataSchema(),
                relation.bucketSpec(),
                relation.fileFormat(),
                relation.options(),
                relation.sparkSession()),
            "dataFilters",
            Scala.seq(
                Stream.concat(Scala.list(scan.dataFilters()).stream(), readerFilters.stream())
                    .toList())));
  }

  /** Interpreted, because Spark logs generated code, with its literals, if it fails to compile. */
  private static BasePredicate createPredicate(Expression filter, StructType partitionSchema) {
    BasePredicate predicate =
        new InterpretedPredicate(
            Expressions.substitute(
                filter,
                column ->
                    new BoundReference(
                        partitionSchema.fieldIndex(column.name()), column.dataType(), true)));
    predicate.initialize(0);
    return predicate;
  }

  /** Lists the relation's files with the query's own filters, and then drops partitions. */
  static final class PruningFileIndex implements FileIndex {
    private final FileIndex delegate;
    private final int partitionColumnCount;
    private final List<BasePredicate> partitionPredicates;
    private final List<Expression> readerFilters;

    PruningFileIndex(
        HadoopFsRelation relation,
        List<BasePredicate> partitionPredicates,
        List<Expression> readerFilters) {
      this.delegate = relation.location();
      this.partitionColumnCount = relation.partitionSchema().size();
      this.partitionPredicates = partitionPredicates;
      this.readerFilters = readerFilters;
    }

    /** The signature of {@link FileIndex#listFiles} in Scala 2.12. */
    @SuppressWarnings("MissingOverride")
    public Seq<PartitionDirectory> listFiles(
        scala.collection.Seq<Expression> partitionFilters,
        scala.collection.Seq<Expression> dataFilters) {
      return listMatchingFiles(Scala.list(partitionFilters), Scala.list(dataFilters));
    }

    /** The signature of {@link FileIndex#listFiles} in Scala 2.13. */
    @SuppressWarnings("MissingOverride")
    public Seq<PartitionDirectory> listFiles(
        Seq<Expression> partitionFilters, Seq<Expression> dataFilters) {
      return listMatchingFiles(Scala.list(partitionFilters), Scala.list(dataFilters));
    }

    private Seq<PartitionDirectory> listMatchingFiles(
        List<Expression> partitionFilters, List<Expression> dataFilters) {
      List<Expression> queryFilters =
          dataFilters.stream().filter(filter -> !readerFilters.contains(filter)).toList();
      return Scala.seq(
          Scala.list(delegate.listFiles(Scala.seq(partitionFilters), Scala.seq(queryFilters)))
              .stream()
              .filter(this::mayMatch)
              .toList());
    }

    /** An index whose file format reads partition columns from the files may list no values. */
    private boolean mayMatch(PartitionDirectory directory) {
      return directory.values().numFields() != partitionColumnCount
          || partitionPredicates.stream().allMatch(predicate -> predicate.eval(directory.values()));
    }

    @Override
    public Seq<Path> rootPaths() {
      return Scala.seq(Scala.list(delegate.rootPaths()));
    }

    @Override
    public String[] inputFiles() {
      return delegate.inputFiles();
    }

    @Override
    public void refresh() {
      delegate.refresh();
    }

    @Override
    public long sizeInBytes() {
      return delegate.sizeInBytes();
    }

    @Override
    public StructType partitionSchema() {
      return delegate.partitionSchema();
    }

    @Override
    public Option<Object> metadataOpsTimeNs() {
      return delegate.metadataOpsTimeNs();
    }
  }
}

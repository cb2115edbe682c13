package io.evenkeel.spark.filter;

import io.evenkeel.spark.condition.Definitions;
import io.evenkeel.spark.condition.Failures;
import io.evenkeel.spark.filter.EvenkeelKeyFilter.Grain;
import io.evenkeel.spark.interop.Expressions;
import io.evenkeel.spark.interop.JavaPlan;
import io.evenkeel.spark.interop.Metrics;
import io.evenkeel.spark.interop.Plans;
import io.evenkeel.spark.interop.PrunedScans;
import io.evenkeel.spark.interop.Scala;
import io.evenkeel.spark.rdd.MappedRdd;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.plans.physical.Partitioning;
import org.apache.spark.sql.execution.FileSourceScanExec;
import org.apache.spark.sql.execution.FilterExec;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.apache.spark.util.TaskCompletionListener;

/**
 * Lets a file scan skip the partitions and Parquet row groups that hold none of a join's keys.
 *
 * <p>A scan prints its filters into the plan, and so into the event log. The child is therefore
 * only for show. What runs is a copy with the keys in its filters, whose metrics go to the child.
 * The table's file index never sees the keys, and only {@link ParquetPushdown} gives any to a
 * reader.
 */
public final class EvenkeelSkip extends JavaPlan {
  private static final long serialVersionUID = 1;

  private final List<Expression> columns;
  private final List<KeyPart> parts;
  private final SparkPlan scan;

  /** One column of a filter's key. */
  public record KeyPart(KeySource source, int index, Grain grain) implements Serializable {}

  /**
   * @param columns for each part, what it is compared with
   */
  public EvenkeelSkip(List<Expression> columns, List<KeyPart> parts, SparkPlan scan) {
    super(columns, parts, scan);
    this.columns = columns;
    this.parts = parts;
    this.scan = scan;
  }

  /** Puts one above each file scan that has key filters on it. */
  public static SparkPlan insertAll(SparkPlan stage) {
    return insert(stage, List.of(), List.of());
  }

  private static SparkPlan insert(SparkPlan node, List<Expression> columns, List<KeyPart> parts) {
    List<Expression> columnsBelow = new ArrayList<>(columns);
    List<KeyPart> partsBelow = new ArrayList<>(parts);
    if (node instanceof FileSourceScanExec || node instanceof EvenkeelSkip) {
      return node instanceof EvenkeelSkip || parts.isEmpty()
          ? node
          : new EvenkeelSkip(columns, parts, node);
    } else if (node instanceof EvenkeelKeyFilter filter) {
      columnsBelow.addAll(filter.keys());
      IntStream.range(0, filter.keys().size())
          .forEach(index -> partsBelow.add(new KeyPart(filter.source(), index, filter.grain())));
    } else if (node instanceof ProjectExec project && Plans.isDeterministic(node)) {
      columnsBelow.replaceAll(Definitions.in(Scala.list(project.projectList()))::inline);
    } else if (!(node instanceof FilterExec && Plans.isDeterministic(node))) {
      columnsBelow.clear();
      partsBelow.clear();
    }
    return Plans.mapChildren(node, child -> insert(child, columnsBelow, partsBelow));
  }

  @Override
  public Partitioning outputPartitioning() {
    return scan.outputPartitioning();
  }

  @Override
  protected List<SortOrder> ordering() {
    return Scala.list(scan.outputOrdering());
  }

  @Override
  protected List<Object> shownArguments() {
    return List.of(columns);
  }

  @Override
  public boolean supportsColumnar() {
    return scan.supportsColumnar();
  }

  @Override
  public RDD<InternalRow> doExecute() {
    return run(SparkPlan::execute, InternalRow.class);
  }

  @Override
  public RDD<ColumnarBatch> doExecuteColumnar() {
    return run(SparkPlan::executeColumnar, ColumnarBatch.class);
  }

  private <T> RDD<T> run(Function<SparkPlan, RDD<T>> execute, Class<T> type) {
    FileSourceScanExec files = (FileSourceScanExec) scan;
    SparkPlan pruned = session().withActive(() -> createPrunedScan(files));
    RDD<T> rows = execute.apply(pruned);
    Metrics shown = new Metrics().addAllOf(scan);
    Metrics counted = new Metrics().addAllOf(pruned);
    shown.moveValuesFrom(counted);
    shown.post(sparkContext(), Scala.map(files.driverMetrics()).keySet().toArray(String[]::new));
    return new MappedRdd<>(
        rows,
        type,
        (input, partition, task) -> {
          ParquetPushdown.suppressPredicateLogging();
          task.addTaskCompletionListener(
              (TaskCompletionListener) ended -> shown.moveValuesFrom(counted));
          return input;
        });
  }

  private SparkPlan createPrunedScan(FileSourceScanExec files) {
    List<Attribute> partitionColumns = columnsIn(files.relation().partitionSchema());
    List<Attribute> dataColumns =
        ParquetPushdown.isSupportedBy(files) ? columnsIn(files.requiredSchema()) : List.of();
    List<Expression> partitionFilters = new ArrayList<>();
    List<Expression> readerFilters = new ArrayList<>();
    for (int i = 0; i < parts.size(); i++) {
      KeyPart part = parts.get(i);
      Expression column = columns.get(i);
      ValueSummary.Values keys = part.source().getColumnValues(part.index()).orElse(null);
      if (keys == null || Failures.arePossibleIn(column)) {
        continue;
      }
      if (Expressions.readsOnly(column, partitionColumns)) {
        partitionFilters.add(keys.createPredicate(column));
      } else if (Expressions.readsOnly(column, dataColumns)
          && (part.grain() == Grain.ROW || part.source().isExact())) {
        // An inexact filter keeps some other keys, of which a skipped row group would take a part.
        readerFilters.addAll(ParquetPushdown.createFilters(column, keys, files.conf()));
      }
    }
    return PrunedScans.copyWithFilters(files, partitionFilters, readerFilters);
  }

  private List<Attribute> columnsIn(StructType schema) {
    List<String> names = List.of(schema.fieldNames());
    return Plans.output(scan).stream().filter(column -> names.contains(column.name())).toList();
  }
}

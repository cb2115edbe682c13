package io.evenkeel.spark.output;

import io.evenkeel.spark.interop.Expressions;
import io.evenkeel.spark.interop.Plans;
import io.evenkeel.spark.interop.Scala;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.V2CreateTablePlan;
import org.apache.spark.sql.catalyst.plans.logical.V2WriteCommand;
import org.apache.spark.sql.connector.catalog.TableProvider;
import org.apache.spark.sql.connector.expressions.Transform;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.command.CreateDataSourceTableAsSelectCommand;
import org.apache.spark.sql.execution.datasources.DataSourceUtils;
import org.apache.spark.sql.execution.datasources.SaveIntoDataSourceCommand;
import org.apache.spark.sql.execution.datasources.V1WriteCommand;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/**
 * What decides the file that a written row goes to, within one task.
 *
 * @param columnNames the table's partition columns
 * @param hasTransforms whether buckets or another function of a column decide too
 */
public record WritePartitioning(List<String> columnNames, boolean hasTransforms) {
  public static final WritePartitioning NONE = new WritePartitioning(List.of(), false);

  /** Of the running command. Delta's MERGE, UPDATE and DELETE show none. */
  public static WritePartitioning findCurrent() {
    return StoredOutput.findWriteCommand().map(WritePartitioning::fromCommand).orElse(NONE);
  }

  public boolean isPartitioned() {
    return hasTransforms || !columnNames.isEmpty();
  }

  /** The partition columns in the plan's output, unless they are missing or do not decide alone. */
  public Optional<List<Expression>> resolveColumns(SparkPlan plan) {
    List<Expression> columns =
        Plans.output(plan).stream()
            .filter(column -> columnNames.stream().anyMatch(column.name()::equalsIgnoreCase))
            .map(Expression.class::cast)
            .toList();
    boolean isResolved =
        !hasTransforms
            && columns.size() == columnNames.size()
            && Expressions.areComparableByBytes(columns, columns);
    return isResolved ? Optional.of(columns) : Optional.empty();
  }

  private static WritePartitioning fromCommand(LogicalPlan command) {
    if (command instanceof V1WriteCommand write) {
      return new WritePartitioning(
          Scala.list(write.partitionColumns()).stream().map(Attribute::name).toList(),
          write.bucketSpec().isDefined());
    }
    if (command instanceof CreateDataSourceTableAsSelectCommand create) {
      return new WritePartitioning(
          Scala.list(create.table().partitionColumnNames()),
          create.table().bucketSpec().isDefined());
    }
    if (command instanceof V2CreateTablePlan create) {
      return fromTransforms(Scala.list(create.partitioning()));
    }
    if (command instanceof V2WriteCommand write
        && write.table() instanceof DataSourceV2Relation relation) {
      return fromTransforms(List.of(relation.table().partitioning()));
    }
    return command instanceof SaveIntoDataSourceCommand save ? fromSave(save) : NONE;
  }

  /** Without {@code partitionBy}, an existing table's own partitioning applies. */
  private static WritePartitioning fromSave(SaveIntoDataSourceCommand save) {
    CaseInsensitiveStringMap options = new CaseInsensitiveStringMap(Scala.map(save.options()));
    String encoded = options.get(DataSourceUtils.PARTITIONING_COLUMNS_KEY());
    List<String> names =
        encoded == null
            ? List.of()
            : Scala.list(DataSourceUtils.decodePartitioningColumns(encoded));
    return names.isEmpty() && save.dataSource() instanceof TableProvider provider
        ? fromTransforms(
            List.of(
                provider.getTable(save.query().schema(), new Transform[0], options).partitioning()))
        : new WritePartitioning(names, false);
  }

  private static WritePartitioning fromTransforms(List<Transform> transforms) {
    return new WritePartitioning(
        transforms.stream()
            .flatMap(transform -> Stream.of(transform.references()))
            .map(column -> String.join(".", column.fieldNames()))
            .toList(),
        !transforms.stream().allMatch(transform -> transform.name().equals("identity")));
  }
}

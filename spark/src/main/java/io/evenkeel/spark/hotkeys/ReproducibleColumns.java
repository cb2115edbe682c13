package io.evenkeel.spark.hotkeys;

import io.evenkeel.spark.balance.Lineage;
import io.evenkeel.spark.interop.Line;
import io.evenkeel.spark.interop.LogicalPlans;
import io.evenkeel.spark.interop.Plans;
import io.evenkeel.spark.interop.Scala;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.catalog.HiveTableRelation;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.ExplodeBase;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.SubqueryExpression;
import org.apache.spark.sql.catalyst.expressions.UserDefinedExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateFunction;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.CTERelationDef;
import org.apache.spark.sql.catalyst.plans.logical.CTERelationRef;
import org.apache.spark.sql.catalyst.plans.logical.Deduplicate;
import org.apache.spark.sql.catalyst.plans.logical.Distinct;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.Generate;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LocalRelation;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.OneRowRelation;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.Range;
import org.apache.spark.sql.catalyst.plans.logical.RebalancePartitions;
import org.apache.spark.sql.catalyst.plans.logical.RepartitionOperation;
import org.apache.spark.sql.catalyst.plans.logical.ResolvedHint;
import org.apache.spark.sql.catalyst.plans.logical.Sort;
import org.apache.spark.sql.catalyst.plans.logical.SubqueryAlias;
import org.apache.spark.sql.catalyst.plans.logical.Union;
import org.apache.spark.sql.catalyst.plans.logical.View;
import org.apache.spark.sql.catalyst.plans.logical.Window;
import org.apache.spark.sql.catalyst.plans.logical.WithCTE;
import org.apache.spark.sql.execution.LogicalRDD;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.LogicalRelation;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;

/**
 * Finds the columns of an analyzed plan that a retried task computes exactly as the first attempt
 * did, in whatever order its shuffles deliver. What is not known to be reproducible is taken not to
 * be: a row whose salt changes on a retry is lost or doubled.
 */
final class ReproducibleColumns {
  /** Operators that change neither which rows there are nor any value. */
  private static final List<Class<?>> TRANSPARENT =
      List.of(
          SubqueryAlias.class,
          View.class,
          ResolvedHint.class,
          Sort.class,
          RepartitionOperation.class,
          RebalancePartitions.class,
          CTERelationDef.class);

  private static final List<Class<?>> STORED =
      List.of(
          Range.class,
          LocalRelation.class,
          OneRowRelation.class,
          HiveTableRelation.class,
          DataSourceV2Relation.class);

  private final Map<Long, LogicalPlan> commonTables = new HashMap<>();

  private ReproducibleColumns() {}

  static List<Attribute> of(LogicalPlan plan) {
    Set<ExprId> reproducible = new ReproducibleColumns().trace(plan).orElse(Set.of());
    return LogicalPlans.output(plan).stream()
        .filter(column -> reproducible.contains(column.exprId()))
        .toList();
  }

  /**
   * The reproducible columns, or nothing if a retry may give other rows altogether. That differs
   * from an empty set, over which a count is still reproducible.
   */
  private Optional<Set<ExprId>> trace(LogicalPlan plan) {
    if (plan instanceof WithCTE with) {
      Scala.list(with.cteDefs()).forEach(table -> commonTables.put(table.id(), table));
      return trace(with.plan());
    }
    if (plan instanceof CTERelationRef reference) {
      return Optional.ofNullable(commonTables.get(reference.cteId()))
          .filter(table -> !Line.isRecursive(reference))
          .flatMap(table -> byPosition(plan, List.of(table)));
    }
    if (plan instanceof Union) {
      return byPosition(plan, LogicalPlans.children(plan));
    }
    if (isStored(plan)) {
      return Optional.of(ids(LogicalPlans.output(plan).stream()));
    }
    Set<ExprId> inputs = new HashSet<>();
    for (LogicalPlan child : LogicalPlans.children(plan)) {
      Optional<Set<ExprId>> columns = trace(child);
      if (columns.isEmpty()) {
        return Optional.empty();
      }
      inputs.addAll(columns.get());
    }
    return through(plan, inputs);
  }

  private Optional<Set<ExprId>> through(LogicalPlan plan, Set<ExprId> inputs) {
    // A window keeps its rows, and the columns that it adds are not among the inputs.
    if (Lineage.isAny(plan, TRANSPARENT) || plan instanceof Window) {
      return Optional.of(inputs);
    }
    if (plan instanceof Project project) {
      return Optional.of(computed(Scala.list(project.projectList()), inputs));
    }
    if (plan instanceof Filter || plan instanceof Join) {
      return onlyIfReproducible(Scala.list(plan.expressions()), inputs, inputs);
    }
    if (plan instanceof Generate generate) {
      Set<ExprId> outputs = ids(Scala.list(generate.generatorOutput()).stream());
      outputs.addAll(inputs);
      return generate.generator() instanceof ExplodeBase explode
          ? onlyIfReproducible(List.of(explode), inputs, outputs)
          : Optional.empty();
    }
    if (plan instanceof Aggregate aggregate) {
      return onlyIfReproducible(
          Scala.list(aggregate.groupingExpressions()),
          inputs,
          computed(
              Scala.list(aggregate.aggregateExpressions()).stream()
                  .filter(column -> isOrderBlind((Expression) column))
                  .toList(),
              inputs));
    }
    if (plan instanceof Deduplicate deduplicate) {
      return distinctBy(Scala.list(deduplicate.keys()), inputs);
    }
    return plan instanceof Distinct
        ? distinctBy(LogicalPlans.output(plan), inputs)
        : Optional.empty();
  }

  /** For an operator whose columns are those at the same position in each of its sources. */
  private Optional<Set<ExprId>> byPosition(LogicalPlan plan, List<LogicalPlan> sources) {
    List<Attribute> output = LogicalPlans.output(plan);
    Set<ExprId> reproducible = ids(output.stream());
    for (LogicalPlan source : sources) {
      Optional<Set<ExprId>> traced = trace(source);
      List<Attribute> columns = LogicalPlans.output(source);
      if (traced.isEmpty() || columns.size() != output.size()) {
        return Optional.empty();
      }
      for (int i = 0; i < columns.size(); i++) {
        if (!traced.get().contains(columns.get(i).exprId())) {
          reproducible.remove(output.get(i).exprId());
        }
      }
    }
    return Optional.of(reproducible);
  }

  /** Which of the duplicates survives depends on arrival order, so only the keys are certain. */
  private Optional<Set<ExprId>> distinctBy(List<Attribute> keys, Set<ExprId> inputs) {
    return onlyIfReproducible(
        keys, inputs, ids(keys.stream().filter(ReproducibleColumns::isOrderBlind)));
  }

  /**
   * @param deciders the expressions that decide which rows an operator gives
   */
  private Optional<Set<ExprId>> onlyIfReproducible(
      List<? extends Expression> deciders, Set<ExprId> inputs, Set<ExprId> outputs) {
    return deciders.stream().allMatch(decider -> isReproducible(decider, inputs))
        ? Optional.of(outputs)
        : Optional.empty();
  }

  private Set<ExprId> computed(List<NamedExpression> columns, Set<ExprId> inputs) {
    return ids(columns.stream().filter(column -> isReproducible((Expression) column, inputs)));
  }

  private boolean isReproducible(Expression value, Set<ExprId> inputs) {
    if (value instanceof Attribute column) {
      return inputs.contains(column.exprId());
    }
    if (value instanceof SubqueryExpression subquery && !isWhollyReproducible(subquery.plan())) {
      return false;
    }
    // Spark takes a user's function for deterministic unless told otherwise, which proves nothing.
    return value.deterministic()
        && !(value instanceof UserDefinedExpression)
        && Scala.list(value.children()).stream().allMatch(part -> isReproducible(part, inputs));
  }

  private boolean isWhollyReproducible(LogicalPlan plan) {
    Set<ExprId> all = ids(LogicalPlans.output(plan).stream());
    return trace(plan).filter(columns -> columns.containsAll(all)).isPresent();
  }

  /** Whether a group's value is the same whichever of its rows comes first. */
  private static boolean isOrderBlind(Expression value) {
    return Plans.parts(value).allMatch(part -> Lineage.hasOneFormPerValue(part.dataType()))
        && Plans.parts(value)
            .filter(AggregateFunction.class::isInstance)
            .allMatch(function -> Lineage.isAny(function, Lineage.ORDER_BLIND_FUNCTIONS));
  }

  private static boolean isStored(LogicalPlan plan) {
    return Lineage.isAny(plan, STORED)
        || (plan instanceof LogicalRelation table && table.relation() instanceof HadoopFsRelation)
        || (plan instanceof LogicalRDD rows && rows.rdd().isCheckpointed());
  }

  private static Set<ExprId> ids(Stream<? extends NamedExpression> columns) {
    return columns.map(NamedExpression::exprId).collect(Collectors.toCollection(HashSet::new));
  }
}

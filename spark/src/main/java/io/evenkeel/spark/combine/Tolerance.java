package io.evenkeel.spark.combine;

import static java.util.Objects.requireNonNull;

import io.evenkeel.engine.batch.Merge;
import io.evenkeel.engine.batch.Merge.Kind;
import io.evenkeel.spark.balance.Lineage;
import io.evenkeel.spark.columns.EvenkeelPack;
import io.evenkeel.spark.columns.Storage;
import io.evenkeel.spark.condition.Failures;
import io.evenkeel.spark.exchange.EvenkeelExchange;
import io.evenkeel.spark.interop.Plans;
import io.evenkeel.spark.interop.Scala;
import io.evenkeel.spark.join.EquiJoin;
import io.evenkeel.spark.join.EvenkeelInput;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Multiply;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.UnscaledValue;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateFunction;
import org.apache.spark.sql.catalyst.expressions.aggregate.Complete$;
import org.apache.spark.sql.catalyst.expressions.aggregate.Max;
import org.apache.spark.sql.catalyst.expressions.aggregate.Min;
import org.apache.spark.sql.catalyst.expressions.aggregate.Partial$;
import org.apache.spark.sql.catalyst.expressions.aggregate.Sum;
import org.apache.spark.sql.execution.FilterExec;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.SortExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.aggregate.BaseAggregateExec;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.IntegralType;
import org.apache.spark.sql.types.UserDefinedType;

/**
 * How rows may be merged without changing what the operators above make of them. Columns that are
 * not named must be equal.
 *
 * <p>If there are sums, a merged row stands for several only through them. So all must then come
 * from the rows that are merged, and reach the aggregate in a way that adding up commutes with.
 */
record Tolerance(Map<ExprId, Kind> kinds) {
  /** Equal rows may be dropped. */
  static final Tolerance DUPLICATES = new Tolerance(Map.of());

  /** What the first half of an aggregate tolerates in its input. */
  static Optional<Tolerance> of(BaseAggregateExec aggregate) {
    Uses uses = new Uses();
    Scala.list(aggregate.groupingExpressions())
        .forEach(key -> uses.add((Expression) key, Kind.EQUAL));
    for (AggregateExpression call : Scala.list(aggregate.aggregateExpressions())) {
      Kind kind = kindOf(call.aggregateFunction()).orElse(null);
      if (kind == null
          || call.isDistinct()
          || !(call.mode() instanceof Partial$ || call.mode() instanceof Complete$)) {
        return Optional.empty();
      }
      uses.add(call.aggregateFunction().children().head(), kind);
      Scala.optional(call.filter()).ifPresent(filter -> uses.add(filter, Kind.EQUAL));
    }
    return uses.tolerance();
  }

  static Optional<Kind> kindOf(AggregateFunction function) {
    return Optional.ofNullable(
        function instanceof Sum
            ? Kind.SUM
            : function instanceof Min ? Kind.MIN : function instanceof Max ? Kind.MAX : null);
  }

  /** What holds for one child of the node, if this holds for the node. */
  Optional<Tolerance> below(SparkPlan node, int child) {
    Uses uses = new Uses();
    if (node instanceof ProjectExec project) {
      for (NamedExpression column : Scala.list(project.projectList())) {
        uses.add(
            column instanceof Alias alias ? alias.child() : column.toAttribute(),
            kinds.getOrDefault(column.exprId(), Kind.EQUAL));
      }
      return uses.tolerance();
    }
    boolean rowByRow =
        node instanceof FilterExec
            || node instanceof SortExec
            || node instanceof EvenkeelPack
            || node instanceof EvenkeelInput
            || node instanceof EvenkeelExchange
            || EquiJoin.in(node).isPresent();
    if (!rowByRow) {
      return Optional.empty();
    }
    Scala.list(node.expressions()).forEach(read -> uses.add(read, Kind.EQUAL));
    List<Attribute> columns = Plans.output(Plans.children(node).get(child));
    columns.stream()
        .filter(column -> kinds.containsKey(column.exprId()))
        .forEach(column -> uses.add(column, requireNonNull(kinds.get(column.exprId()))));
    return uses.tolerance().filter(below -> below.sums() == sums());
  }

  /** For each column, or empty if a sum is of a type that cannot be added up exactly. */
  Optional<List<Merge>> mergesOf(List<Attribute> columns) {
    List<Merge> merges = new ArrayList<>();
    for (Attribute column : columns) {
      Kind kind = kinds.getOrDefault(column.exprId(), Kind.EQUAL);
      if (kind != Kind.SUM) {
        merges.add(isOrderedAsStored(column.dataType()) ? new Merge(kind, 0) : Merge.EQUAL);
      } else if (largestOf(column.dataType()) > 0) {
        merges.add(Merge.sumUpTo(largestOf(column.dataType())));
      } else {
        return Optional.empty();
      }
    }
    return Optional.of(merges);
  }

  /** The largest stored value of a type that can be added up exactly, and otherwise zero. */
  static long largestOf(DataType type) {
    if (type instanceof DecimalType decimal && Storage.of(type) == Storage.DECIMAL) {
      return BigInteger.TEN.pow(decimal.precision()).longValueExact() - 1;
    }
    return type instanceof IntegralType
        ? Long.MAX_VALUE >>> (Long.SIZE - Byte.SIZE * type.defaultSize())
        : 0;
  }

  private static boolean isOrderedAsStored(DataType type) {
    return Storage.of(type) != Storage.BOXED
        && Lineage.hasOneFormPerValue(type)
        && !(type instanceof UserDefinedType);
  }

  private long sums() {
    return kinds.values().stream().filter(Kind.SUM::equals).count();
  }

  /** Gathers what some expressions do with the columns that they read. */
  private static final class Uses {
    private final Map<ExprId, Kind> kinds = new HashMap<>();
    private boolean impossible;

    void add(Expression value, Kind kind) {
      if (value instanceof Attribute column) {
        Kind earlier = kinds.putIfAbsent(column.exprId(), kind);
        if (earlier != null && earlier != kind) {
          impossible |= earlier == Kind.SUM || kind == Kind.SUM;
          kinds.put(column.exprId(), Kind.EQUAL);
        }
      } else if (kind == Kind.SUM) {
        addSummed(value);
      } else {
        Scala.list(value.references().toSeq()).forEach(column -> add(column, Kind.EQUAL));
      }
    }

    /** Follows the one operand in which the value is linear. A merged value still fits its type. */
    private void addSummed(Expression value) {
      if (value instanceof UnscaledValue
          || (value instanceof Cast cast
              && isExact(cast.child().dataType())
              && isExact(cast.dataType())
              && !Failures.arePossibleIn(cast))) {
        add(value.children().head(), Kind.SUM);
      } else if (value instanceof Multiply product && neverRounds(product)) {
        boolean leftIsAmount = scaleOf(product.left()) >= scaleOf(product.right());
        add(leftIsAmount ? product.left() : product.right(), Kind.SUM);
        add(leftIsAmount ? product.right() : product.left(), Kind.EQUAL);
      } else {
        impossible = true;
      }
    }

    private static boolean isExact(DataType type) {
      return type instanceof IntegralType || type instanceof DecimalType;
    }

    private static boolean neverRounds(Multiply product) {
      return product.left().dataType() instanceof DecimalType left
          && product.right().dataType() instanceof DecimalType right
          && left.precision() + right.precision() < DecimalType.MAX_PRECISION();
    }

    private static int scaleOf(Expression decimal) {
      return ((DecimalType) decimal.dataType()).scale();
    }

    Optional<Tolerance> tolerance() {
      kinds.values().removeIf(Kind.EQUAL::equals);
      return impossible ? Optional.empty() : Optional.of(new Tolerance(kinds));
    }
  }
}

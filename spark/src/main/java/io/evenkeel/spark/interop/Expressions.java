package io.evenkeel.spark.interop;

import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.Ascending$;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.expressions.BindReferences;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.Coalesce;
import org.apache.spark.sql.catalyst.expressions.EvalMode;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GetStructField;
import org.apache.spark.sql.catalyst.expressions.InSet;
import org.apache.spark.sql.catalyst.expressions.InterpretedUnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.IsNull;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.NullsFirst$;
import org.apache.spark.sql.catalyst.expressions.Or;
import org.apache.spark.sql.catalyst.expressions.Pmod;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.expressions.TryEval;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.Sum;
import org.apache.spark.sql.catalyst.expressions.codegen.GenerateUnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.objects.StaticInvoke;
import org.apache.spark.sql.catalyst.expressions.package$;
import org.apache.spark.sql.catalyst.optimizer.NormalizeFloatingNumbers$;
import org.apache.spark.sql.catalyst.plans.physical.AllTuples$;
import org.apache.spark.sql.catalyst.plans.physical.ClusteredDistribution;
import org.apache.spark.sql.catalyst.plans.physical.Distribution;
import org.apache.spark.sql.catalyst.plans.physical.HashPartitioning;
import org.apache.spark.sql.catalyst.util.TypeUtils;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.UserDefinedType;
import scala.Option;
import scala.collection.immutable.Seq;

/** Builds and inspects Catalyst expressions. */
public final class Expressions {
  private Expressions() {}

  public static Expression bind(Expression expression, List<Attribute> input) {
    return BindReferences.bindReference(
        expression, package$.MODULE$.AttributeSeq(Scala.seq(input)), false);
  }

  /** Shares no subexpressions, since that would move one out from under {@link #orNull}. */
  public static UnsafeProjection projection(
      List<? extends Expression> expressions, List<Attribute> input) {
    Seq<Expression> bound =
        Scala.seq(expressions.stream().map(expression -> bind(expression, input)).toList());
    return Codegen.orFallBack(() -> GenerateUnsafeProjection.generate(bound, false))
        .orElseGet(() -> InterpretedUnsafeProjection.createProjection(bound));
  }

  /** Copies a row with these fields, by position, into an {@code UnsafeRow}. */
  public static UnsafeProjection copying(List<Attribute> fields) {
    return projection(
        IntStream.range(0, fields.size())
            .mapToObj(
                i -> new BoundReference(i, fields.get(i).dataType(), fields.get(i).nullable()))
            .toList(),
        List.of());
  }

  /** A form of a key whose bytes are equal exactly when SQL says that the keys are. */
  public static Expression comparableByBytes(Expression key) {
    return Collations.keyOf(NormalizeFloatingNumbers$.MODULE$.normalize(key));
  }

  /** Whether {@link #comparableByBytes} works for a pair of keys. */
  public static boolean areComparableByBytes(Expression left, Expression right) {
    return DataType.equalsStructurally(left.dataType(), right.dataType(), true)
        && Collations.haveKeysFor(left.dataType())
        && !containsType(left.dataType(), UserDefinedType.class::isInstance);
  }

  public static boolean areComparableByBytes(List<Expression> left, List<Expression> right) {
    return IntStream.range(0, left.size())
        .allMatch(i -> areComparableByBytes(left.get(i), right.get(i)));
  }

  /** Spark's method for this is called {@code default}, which Java cannot say. */
  public static Expression defaultOf(DataType type) {
    try {
      return (Expression) Literal.class.getMethod("default", DataType.class).invoke(null, type);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("No default value for " + type, e);
    }
  }

  /** The hash of which Spark takes the remainder to find a row's partition. */
  public static Expression partitionHash(HashPartitioning partitioning) {
    return ((Pmod) partitioning.partitionIdExpression()).left();
  }

  /** Without keys, all rows must be together. */
  public static Distribution clusteredBy(List<Expression> keys) {
    return keys.isEmpty()
        ? AllTuples$.MODULE$
        : Defaults.construct(ClusteredDistribution.class, Map.of("clustering", Scala.seq(keys)));
  }

  public static Literal integer(int value) {
    return new Literal(value, DataTypes.IntegerType);
  }

  public static Literal bigint(long value) {
    return new Literal(value, DataTypes.LongType);
  }

  public static Literal nullOf(DataType type) {
    return new Literal(null, type);
  }

  public static Expression coalesce(Expression value, Expression otherwise) {
    return new Coalesce(Scala.seq(List.of(value, otherwise)));
  }

  public static SortOrder rising(Expression value) {
    return new SortOrder(value, Ascending$.MODULE$, NullsFirst$.MODULE$, Scala.seq(List.of()));
  }

  public static Expression field(Expression struct, int index) {
    return new GetStructField(struct, index, Option.empty());
  }

  /** A new column. */
  public static Attribute column(String name, DataType type, boolean nullable) {
    return LogicalPlans.alias(nullOf(type), name).toAttribute().withNullability(nullable);
  }

  /** Rewrites the outermost parts for which the function gives something. */
  public static Expression replace(
      Expression expression, Function<Expression, Optional<Expression>> replacement) {
    return replacement
        .apply(expression)
        .orElseGet(() -> mapChildren(expression, child -> replace(child, replacement)));
  }

  /** A cast that fails if the value does not fit. */
  public static Expression cast(Expression value, DataType type) {
    return value.dataType().equals(type)
        ? value
        : new Cast(
            value, type, Option.apply(SQLConf.get().sessionLocalTimeZone()), EvalMode.ANSI());
  }

  public static List<Expression> conjuncts(Expression condition) {
    return operands(condition, And.class);
  }

  public static List<Expression> disjuncts(Expression condition) {
    return operands(condition, Or.class);
  }

  private static List<Expression> operands(Expression chain, Class<? extends Expression> operator) {
    return Plans.walk(
            chain, part -> operator.isInstance(part) ? Scala.list(part.children()) : List.of())
        .filter(part -> !operator.isInstance(part))
        .toList();
  }

  /** The place of an expression among others, or -1. */
  public static int indexOf(Expression wanted, List<? extends Expression> expressions) {
    return IntStream.range(0, expressions.size())
        .filter(i -> expressions.get(i).semanticEquals(wanted))
        .findFirst()
        .orElse(-1);
  }

  /** Whether an expression reads some of these columns and no others. */
  public static boolean readsOnly(Expression expression, List<Attribute> columns) {
    return !expression.references().isEmpty()
        && expression.references().subsetOf(AttributeSet.apply(Scala.<Expression>seq(columns)));
  }

  /** NULL where evaluating the expression raises an error. */
  public static Expression orNull(Expression expression) {
    return expression instanceof Attribute ? expression : new TryEval(expression);
  }

  /** Whether evaluating the expression raises an error. */
  public static Expression fails(Expression expression) {
    return new IsNull(new TryEval(new IsNull(expression)));
  }

  /** A call of a public static method, which gives NULL for NULL. */
  public static Expression call(
      Class<?> owner, String method, DataType result, Expression... arguments) {
    return Defaults.construct(
        StaticInvoke.class,
        Map.of(
            "staticObject",
            owner,
            "dataType",
            result,
            "functionName",
            method,
            "arguments",
            Scala.seq(List.of(arguments)),
            "returnNullable",
            false));
  }

  /** The key with its columns replaced, as when a hint names values for them. */
  public static Expression substitute(
      Expression expression, Function<Attribute, Expression> forColumn) {
    return replace(
        expression,
        part ->
            part instanceof Attribute column
                ? Optional.of(forColumn.apply(column))
                : Optional.empty());
  }

  /** The value under a column's name and identity. */
  public static NamedExpression named(Expression value, Attribute column) {
    return value instanceof Attribute same && same.exprId().equals(column.exprId())
        ? same
        : new Alias(
            value,
            column.name(),
            column.exprId(),
            column.qualifier(),
            Option.apply(column.metadata()),
            Scala.seq(List.of()));
  }

  /** Spark's order of the values of a type, in their internal form. */
  public static Comparator<Object> orderOf(DataType type) {
    return TypeUtils.getInterpretedOrdering(type);
  }

  public static Expression isAmong(Expression value, Collection<Object> values) {
    return new InSet(value, Scala.seq(List.copyOf(values)).toSet());
  }

  /** A sum with the FILTER clause of another aggregate. */
  public static Expression sumLike(AggregateExpression original, Expression value) {
    return new Sum(value).toAggregateExpression(false, original.filter());
  }

  public static Expression mapChildren(Expression expression, UnaryOperator<Expression> rewrite) {
    return expression.mapChildren(rewrite::apply);
  }

  public static Expression castOrNull(Expression value, DataType type) {
    return new Cast(
        value, type, Option.apply(SQLConf.get().sessionLocalTimeZone()), EvalMode.TRY());
  }

  public static boolean areSame(
      List<? extends Expression> some, List<? extends Expression> others) {
    return some.size() == others.size()
        && IntStream.range(0, some.size()).allMatch(i -> some.get(i).semanticEquals(others.get(i)));
  }

  public static boolean containsType(DataType type, Predicate<DataType> wanted) {
    return type.existsRecursively(part -> wanted.test(part));
  }
}

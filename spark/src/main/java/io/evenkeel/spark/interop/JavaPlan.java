package io.evenkeel.spark.interop;

import java.io.IOException;
import java.io.ObjectInputStream;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.plans.physical.Distribution;
import org.apache.spark.sql.catalyst.plans.physical.Partitioning;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.jspecify.annotations.Nullable;
import scala.collection.Iterator;
import scala.collection.immutable.Map;
import scala.collection.immutable.Seq;

/**
 * A plan node written in Java.
 *
 * <p>A subclass has one public constructor, and passes all its arguments to this one, in order.
 * They must be serializable and have value equality. Those that are plans are the node's children.
 */
public abstract class JavaPlan extends LinePlan {
  private static final long serialVersionUID = 1;

  private final NodeFields fields;

  /** Serialized only through {@link #fields}, which bounds the recursion. */
  private transient Seq<SparkPlan> children;

  private transient volatile @Nullable Seq<Attribute> output;

  protected JavaPlan(@Nullable Object... constructorArguments) {
    fields = new NodeFields(constructorArguments);
    children = Scala.seq(fields.children());
  }

  /** By default, the first child's. */
  public List<Attribute> outputAttributes() {
    return Plans.output(children.head());
  }

  /** What a plan prints after the node's name. */
  protected List<Object> shownArguments() {
    return List.of();
  }

  /** Whether it gives its first child's rows in their partitions and in their order. */
  protected boolean keepsRowsInPlace() {
    return false;
  }

  @Override
  public Partitioning outputPartitioning() {
    return keepsRowsInPlace() ? children.head().outputPartitioning() : super.outputPartitioning();
  }

  protected List<SortOrder> ordering() {
    return keepsRowsInPlace() ? Scala.list(children.head().outputOrdering()) : List.of();
  }

  protected List<Distribution> requiredDistributions() {
    return Scala.list(super.requiredChildDistribution());
  }

  protected Metrics createMetrics() {
    return new Metrics();
  }

  protected final Metrics nodeMetrics() {
    return fields.metrics(this::createMetrics);
  }

  /** Memoized, since a join derives its output from its children's on each call. */
  @Override
  public final Seq<Attribute> output() {
    Seq<Attribute> result = output;
    if (result == null) {
      result = Scala.seq(outputAttributes());
      output = result;
    }
    return result;
  }

  @Override
  public final Seq<SortOrder> outputOrdering() {
    return Scala.seq(ordering());
  }

  @Override
  public final Seq<Distribution> requiredChildDistribution() {
    return Scala.seq(requiredDistributions());
  }

  @Override
  public final Map<String, SQLMetric> metrics() {
    return nodeMetrics().toScala();
  }

  @Override
  public final Iterator<Object> stringArgs() {
    return Plans.stringArgs(shownArguments());
  }

  @Override
  public final String verboseStringWithOperatorId() {
    return Plans.verboseString(this);
  }

  @Override
  @SuppressWarnings({"rawtypes", "unchecked"}) // The class of a JSON value moved in Spark 4.
  public final scala.collection.immutable.List jsonFields() {
    return Plans.jsonFields(this);
  }

  @Override
  public final Seq<SparkPlan> children() {
    return children;
  }

  @Override
  protected SparkPlan withChildren(List<SparkPlan> newChildren) {
    return makeCopy(fields.withChildren(newChildren));
  }

  @Override
  public final SparkPlan makeCopy(Object[] newFields) {
    return NodeFields.copy(this, newFields);
  }

  @Override
  public final SparkPlan clone() {
    return makeCopy(fields.withChildren(fields.children().stream().map(SparkPlan::clone).toList()));
  }

  @Override
  public final int productArity() {
    return fields.size();
  }

  @Override
  public final @Nullable Object productElement(int index) {
    return fields.get(index);
  }

  @Override
  public final boolean canEqual(Object other) {
    return getClass().isInstance(other);
  }

  @Override
  public final boolean equals(Object other) {
    return other instanceof JavaPlan that && canEqual(that) && fields.sameAs(that.fields);
  }

  @Override
  public final int hashCode() {
    return super.hashCode();
  }

  private void readObject(ObjectInputStream input) throws IOException, ClassNotFoundException {
    input.defaultReadObject();
    children = Scala.seq(fields.children());
  }
}

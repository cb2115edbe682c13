package io.evenkeel.spark.interop;

import java.util.List;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.exchange.Exchange;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.jspecify.annotations.Nullable;
import scala.collection.Iterator;
import scala.collection.immutable.Map;

/**
 * An exchange written in Java. Subclasses follow the rules of {@link JavaPlan}, which this class
 * cannot extend because Spark makes stages only of an {@link Exchange}.
 */
public abstract class JavaExchange extends Exchange {
  private static final long serialVersionUID = 1;

  private final NodeFields fields;

  protected JavaExchange(Object... constructorArguments) {
    fields = new NodeFields(constructorArguments);
  }

  protected abstract List<Object> shownArguments();

  protected abstract Metrics createMetrics();

  protected final Metrics nodeMetrics() {
    return fields.metrics(this::createMetrics);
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
  @SuppressWarnings({"rawtypes", "unchecked"}) // The class of a JSON value moved in Spark 4.
  public final scala.collection.immutable.List jsonFields() {
    return Plans.jsonFields(this);
  }

  @Override
  public final SparkPlan withNewChildInternal(SparkPlan newChild) {
    return makeCopy(fields.withChildren(List.of(newChild)));
  }

  @Override
  public final SparkPlan makeCopy(Object[] newFields) {
    return NodeFields.copy(this, newFields);
  }

  @Override
  public final SparkPlan clone() {
    return withNewChildInternal(child().clone());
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
    return other instanceof JavaExchange that && canEqual(that) && fields.sameAs(that.fields);
  }

  @Override
  public final int hashCode() {
    return super.hashCode();
  }
}

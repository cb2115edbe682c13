package io.evenkeel.cli.session;

import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.spark.sql.execution.QueryExecution;
import org.apache.spark.sql.execution.SQLExecution;
import scala.Option;
import scala.collection.Seq;
import scala.jdk.javaapi.CollectionConverters;

/** The only class of this module that names Scala's types. */
public final class Scala {
  private Scala() {}

  public static <T> List<T> list(Seq<T> items) {
    return CollectionConverters.asJava(items);
  }

  public static <T> scala.collection.immutable.Seq<T> seq(List<T> items) {
    return CollectionConverters.asScala(items).toList();
  }

  public static <K, V> scala.collection.immutable.Map<K, V> map(Map<K, V> entries) {
    return scala.collection.immutable.Map.from(CollectionConverters.asScala(entries));
  }

  public static <T> Option<T> none() {
    return Option.empty();
  }

  public static <T> Option<T> some(T value) {
    return Option.apply(value);
  }

  /**
   * Runs {@code action} as a Dataset's own actions run: tasks see the settings, listeners plans.
   */
  public static <T> T asSqlExecution(QueryExecution query, Supplier<T> action) {
    return SQLExecution.withNewExecutionId(query, Option.empty(), action::get);
  }
}

package io.evenkeel.spark.interop;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import scala.Option;
import scala.Tuple2;
import scala.collection.JavaConverters;
import scala.collection.immutable.Seq;
import scala.concurrent.ExecutionContext;
import scala.concurrent.ExecutionContext$;
import scala.concurrent.Future;
import scala.concurrent.Promise;
import scala.concurrent.Promise$;
import scala.reflect.ClassTag;
import scala.reflect.ClassTag$;

/** Converts between Scala's collections and Java's. */
@SuppressWarnings("deprecation") // These converters are the ones that Scala 2.12 has too.
public final class Scala {
  static final ExecutionContext SAME_THREAD = ExecutionContext$.MODULE$.fromExecutor(Runnable::run);

  private Scala() {}

  public static <T> List<T> list(scala.collection.Seq<T> seq) {
    return new ArrayList<>(JavaConverters.seqAsJavaList(seq));
  }

  public static <T> Seq<T> seq(List<? extends T> list) {
    return JavaConverters.<T>asScalaBuffer(new ArrayList<T>(list)).toList();
  }

  /** Different values, in the order of one of Scala's mutable sets. */
  public static Object[] inHashOrder(List<Object> values) {
    scala.collection.mutable.HashSet<Object> set = new scala.collection.mutable.HashSet<>();
    values.forEach(set::add);
    return JavaConverters.asJavaCollection(set).toArray();
  }

  public static <T> Optional<T> optional(Option<T> option) {
    return option.isDefined() ? Optional.ofNullable(option.get()) : Optional.empty();
  }

  public static <K, V> Map<K, V> map(scala.collection.Map<K, V> map) {
    return JavaConverters.mapAsJavaMap(map);
  }

  static <K, V> scala.collection.immutable.Map<K, V> immutableMap(Map<K, V> map) {
    scala.collection.immutable.Map<K, V> result = scala.collection.immutable.Map$.MODULE$.empty();
    for (Map.Entry<K, V> entry : map.entrySet()) {
      result = result.$plus(new Tuple2<>(entry.getKey(), entry.getValue()));
    }
    return result;
  }

  static <T> CompletableFuture<T> future(Future<T> future) {
    CompletableFuture<T> result = new CompletableFuture<>();
    future.onComplete(
        done ->
            done.isSuccess()
                ? result.complete(done.get())
                : result.completeExceptionally(done.failed().get()),
        SAME_THREAD);
    return result;
  }

  /** Spark tells errors by their type, so Java's wrapper is taken off. */
  static <T> Future<T> scalaFuture(CompletableFuture<T> future) {
    Promise<T> promise = Promise$.MODULE$.apply();
    var unused =
        future.whenComplete((value, error) -> {
          if (error == null) {
            promise.success(value);
          } else {
            promise.failure(error instanceof CompletionException ? error.getCause() : error);
          }
        });
    return promise.future();
  }

  public static <T> Iterator<T> iterator(scala.collection.Iterator<T> iterator) {
    return JavaConverters.asJavaIterator(iterator);
  }

  static <T> scala.collection.Iterator<T> scalaIterator(Iterator<T> iterator) {
    return JavaConverters.asScalaIterator(iterator);
  }

  static <T> ClassTag<T> classTag(Class<?> type) {
    return ClassTag$.MODULE$.apply(type);
  }
}

package io.evenkeel.spark.hotkeys;

import io.evenkeel.spark.interop.LogicalPlans;
import io.evenkeel.spark.interop.Scala;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Murmur3Hash;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.internal.SQLConf;

/** Chooses the columns whose hash tells the rows of one hot key apart. */
final class SaltColumns {
  private SaltColumns() {}

  /**
   * @param names the caller's choice, or none for every column that is fit
   */
  static List<Attribute> choose(LogicalPlan input, JoinKey key, List<String> names) {
    List<Attribute> reproducible = ReproducibleColumns.of(input);
    List<Attribute> chosen = new ArrayList<>();
    List<String> objections = new ArrayList<>();
    for (Attribute column : names.isEmpty() ? LogicalPlans.output(input) : named(input, names)) {
      objection(column, key, reproducible)
          .ifPresentOrElse(
              reason -> objections.add("'%s' %s".formatted(column.name(), reason)),
              () -> chosen.add(column));
    }
    if (chosen.isEmpty() || (!names.isEmpty() && !objections.isEmpty())) {
      throw new IllegalArgumentException(
          "Cannot make a safe salt: %s. Use a stored column that varies within a key, or checkpoint the input"
              .formatted(String.join("; ", objections)));
    }
    return chosen;
  }

  private static Optional<String> objection(
      Attribute column, JoinKey key, List<Attribute> reproducible) {
    if (key.includes(column)) {
      return Optional.of("is part of the join key");
    }
    if (new Murmur3Hash(Scala.seq(List.of(column))).checkInputDataTypes().isFailure()) {
      return Optional.of("has a type that Spark does not hash");
    }
    return reproducible.contains(column)
        ? Optional.empty()
        : Optional.of("may change when a task is retried");
  }

  /** A name that several columns share stands for all of them. */
  private static List<Attribute> named(LogicalPlan input, List<String> names) {
    List<Attribute> all = LogicalPlans.output(input);
    List<Attribute> named = new ArrayList<>();
    for (String name : names) {
      if (!named.addAll(all.stream().filter(column -> hasName(column, name)).toList())) {
        throw new IllegalArgumentException(
            "The side to spread has no column '%s', only %s"
                .formatted(name, all.stream().map(Attribute::name).toList()));
      }
    }
    return named;
  }

  private static boolean hasName(Attribute column, String name) {
    return SQLConf.get().caseSensitiveAnalysis()
        ? column.name().equals(name)
        : column.name().equalsIgnoreCase(name);
  }
}

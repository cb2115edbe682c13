package io.evenkeel.spark.filter;

import io.evenkeel.spark.interop.Expressions;
import java.io.Serializable;
import java.util.Comparator;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GreaterThanOrEqual;
import org.apache.spark.sql.catalyst.expressions.LessThanOrEqual;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DateType;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.IntegralType;
import org.apache.spark.sql.types.TimestampNTZType;
import org.apache.spark.sql.types.TimestampType;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/**
 * The values of one key column, in a form that a scan can use: a short list, or else their bounds.
 */
final class ValueSummary implements Serializable {
  private static final long serialVersionUID = 1;

  private static final int MAX_LISTED = 1024;
  private static final int MAX_TEXT_BYTES = 256;

  private final DataType type;
  private transient @Nullable Comparator<Object> order;

  /** Null once there are too many. */
  private @Nullable HashSet<Object> listed = new HashSet<>();

  private @Nullable Object min;
  private @Nullable Object max;
  private boolean usable;

  /**
   * Catalyst values.
   *
   * @param distinct empty if there are too many to list
   */
  record Values(Optional<Set<Object>> distinct, Object min, Object max) {
    /** A Catalyst predicate on {@code column} that holds for every value. */
    Expression createPredicate(Expression column) {
      return distinct
          .map(values -> Expressions.isAmong(column, values))
          .orElseGet(() ->
              new And(
                  new GreaterThanOrEqual(column, new Literal(min, column.dataType())),
                  new LessThanOrEqual(column, new Literal(max, column.dataType()))));
    }
  }

  ValueSummary(DataType type) {
    this.type = type;

    usable =
        type instanceof IntegralType
            || type instanceof DecimalType
            || type instanceof DateType
            || type instanceof TimestampType
            || type instanceof TimestampNTZType
            || type.equals(DataTypes.StringType);
  }

  void add(InternalRow row, int field) {
    if (usable && !row.isNullAt(field)) {
      add(row.get(field, type));
    }
  }

  void addAll(ValueSummary other) {
    usable &= other.usable;
    listed = other.listed == null ? null : listed;
    (other.listed == null ? Stream.of(other.min, other.max) : other.listed.stream())
        .forEach(this::add);
  }

  /** Empty if there are no values, or their type or length is not supported. */
  Optional<Values> getValues() {
    return usable && min != null && max != null
        ? Optional.of(new Values(Optional.<Set<Object>>ofNullable(listed), min, max))
        : Optional.empty();
  }

  /** The value may be overwritten later, so what is kept is a copy. */
  private void add(Object value) {
    usable &= !(value instanceof UTF8String text && text.numBytes() > MAX_TEXT_BYTES);
    if (listed != null && !listed.contains(value)) {
      listed.add(InternalRow.copyValue(value));
      listed = listed.size() > MAX_LISTED ? null : listed;
    }
    if (order == null) {
      order = Expressions.orderOf(type);
    }
    if (min == null || order.compare(value, min) < 0) {
      min = InternalRow.copyValue(value);
    }
    if (max == null || order.compare(value, max) > 0) {
      max = InternalRow.copyValue(value);
    }
  }
}

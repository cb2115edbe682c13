package io.evenkeel.spark.window;

import io.evenkeel.core.settings.Setting;
import io.evenkeel.core.settings.Settings;
import io.evenkeel.engine.batch.ColumnKind;
import io.evenkeel.engine.sort.RowOrder;
import io.evenkeel.engine.window.Frame;
import io.evenkeel.engine.window.Measure;
import io.evenkeel.engine.window.WindowSpec;
import io.evenkeel.spark.columns.PackedSchema;
import io.evenkeel.spark.condition.SortKeys;
import io.evenkeel.spark.interop.Expressions;
import io.evenkeel.spark.join.EvenkeelInput;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.If;
import org.apache.spark.sql.catalyst.expressions.IsNull;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;

/** Gathers the measures of an {@link EvenkeelWindow}, and the columns that they read. */
public final class WindowBuilder {
  private final List<SortOrder> ordering;
  private final int width;

  /** The input's columns, and then those derived from them. */
  private final List<Expression> columns;

  private final List<Integer> inputs = new ArrayList<>();
  private final List<RowOrder.Key> sortKeys = new ArrayList<>();
  private final List<Integer> partitionKeys = new ArrayList<>();
  private final List<Integer> orderKeys = new ArrayList<>();
  private final Map<Measure, Attribute> results = new LinkedHashMap<>();

  /**
   * @param ordering starts with the keys of the partition and then those of the order; all must be
   *     {@link #isSortable}
   */
  public WindowBuilder(
      List<Attribute> input, List<SortOrder> ordering, int partitionKeyCount, int orderKeyCount) {
    this.ordering = ordering;
    width = input.size();
    columns = new ArrayList<>(input);
    for (SortOrder order : ordering) {
      Expression key = sortKey(order.child());
      sortKeys.add(SortKeys.by(order, place(key, columns)));
      if (partitionKeys.size() < partitionKeyCount) {
        partitionKeys.add(read(key));
      } else if (orderKeys.size() < orderKeyCount) {
        orderKeys.add(read(key));
      }
    }
  }

  public static boolean isSortable(Expression value) {
    return value.foldable() || SortKeys.of(value).isPresent();
  }

  public Attribute position(Measure.Position position) {
    return measure(position, position.name(), DataTypes.LongType, false);
  }

  public Attribute offset(Expression value, int rows, boolean skipsNulls) {
    return measure(
        new Measure.Offset(read(value), rows, skipsNulls),
        rows < 0 ? "lag" : "lead",
        value.dataType(),
        true);
  }

  /**
   * @param type one that is stored as the result is
   */
  public Attribute total(Measure.Total.Kind kind, Expression value, Frame frame, DataType type) {
    boolean mayOverflow = kind == Measure.Total.Kind.LONG_SUM || kind == Measure.Total.Kind.INT_SUM;
    return measure(new Measure.Total(kind, read(value), frame), kind.name(), type, mayOverflow);
  }

  public Attribute distinct(Expression value) {
    return measure(new Measure.Distinct(read(value)), "distinct", DataTypes.BinaryType, true);
  }

  public Attribute count(Expression value, Frame frame) {
    return total(Measure.Total.Kind.COUNT, value, frame, DataTypes.LongType);
  }

  public Attribute pick(Measure.Pick.Kind kind, Expression value, Frame frame) {
    boolean byOrder = kind == Measure.Pick.Kind.MIN || kind == Measure.Pick.Kind.MAX;
    return measure(
        new Measure.Pick(kind, read(value), read(byOrder ? sortKey(value) : value), frame),
        kind.name(),
        value.dataType(),
        true);
  }

  /**
   * @param clustering the keys whose rows must be in one partition of the input
   * @param input one of our exchanges or an {@link EvenkeelInput}
   */
  public EvenkeelWindow build(
      WindowRecipe.Purpose purpose,
      List<Expression> clustering,
      SparkPlan input,
      Settings settings) {
    List<ColumnKind> kinds = PackedSchema.kinds(columns);
    WindowSpec spec =
        new WindowSpec(
            List.copyOf(inputs),
            inputs.stream().map(kinds::get).toList(),
            List.copyOf(partitionKeys),
            List.copyOf(orderKeys),
            List.copyOf(results.keySet()));
    return new EvenkeelWindow(
        clustering,
        ordering,
        List.copyOf(columns.subList(width, columns.size())),
        List.copyOf(results.values()),
        new WindowRecipe(
            purpose,
            spec,
            kinds,
            width,
            List.copyOf(sortKeys),
            settings.get(Setting.MAX_TABLE_BYTES)),
        null,
        input);
  }

  private Attribute measure(Measure measure, String name, DataType type, boolean nullable) {
    return results.computeIfAbsent(
        measure, first -> Expressions.column(name.toLowerCase(Locale.ROOT), type, nullable));
  }

  /** The place of a value among the window's inputs. */
  private int read(Expression value) {
    int column = place(value, columns);
    if (!inputs.contains(column)) {
      inputs.add(column);
    }
    return inputs.indexOf(column);
  }

  private static int place(Expression value, List<Expression> columns) {
    if (Expressions.indexOf(value, columns) < 0) {
      columns.add(value);
    }
    return Expressions.indexOf(value, columns);
  }

  private static Expression sortKey(Expression value) {
    return value.foldable()
        ? new If(
            new IsNull(value), Expressions.nullOf(DataTypes.IntegerType), Expressions.integer(0))
        : SortKeys.of(value).orElseThrow();
  }
}

package io.evenkeel.spark.filter;

import io.evenkeel.engine.filter.Sieve;
import io.evenkeel.spark.balance.Lineage;
import io.evenkeel.spark.columns.RowSelector;
import io.evenkeel.spark.interop.Codegen;
import io.evenkeel.spark.interop.Expressions;
import io.evenkeel.spark.interop.JavaFusedStep;
import io.evenkeel.spark.interop.Metrics;
import io.evenkeel.spark.interop.RetryCheck;
import io.evenkeel.spark.interop.Shuffle;
import io.evenkeel.spark.rdd.MappedRdd;
import io.evenkeel.spark.rdd.PullIterator;
import java.io.Serializable;
import java.util.List;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenContext;
import org.apache.spark.sql.catalyst.expressions.codegen.ExprCode;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.metric.SQLMetric;

/** Drops rows whose key the other side of a join above does not have. It may keep some of them. */
public final class EvenkeelKeyFilter extends JavaFusedStep implements RowSelector.Node {
  private static final long serialVersionUID = 1;

  public static final String DROPPED_ROWS = "numDroppedRows";

  private final List<Expression> keys;
  private final KeySource source;
  private final Grain grain;

  /** What a filter may keep or drop on its own. */
  public enum Grain {
    ROW,
    /**
     * Below an aggregate, part of a group could give a value that fails, such as a zero divisor.
     */
    KEY
  }

  public EvenkeelKeyFilter(List<Expression> keys, KeySource source, Grain grain, SparkPlan child) {
    super(keys, source, grain, child);
    this.keys = keys;
    this.source = source;
    this.grain = grain;
  }

  public KeySource source() {
    return source;
  }

  List<Expression> keys() {
    return keys;
  }

  Grain grain() {
    return grain;
  }

  @Override
  protected List<Object> shownArguments() {
    return List.of(keys, "in " + source);
  }

  @Override
  protected Metrics createMetrics() {
    return new Metrics().addCount(sparkContext(), DROPPED_ROWS, "number of dropped rows");
  }

  /** Straight on a scan's batches, it is the pack node above that runs it. */
  @Override
  public boolean supportCodegen() {
    return child() instanceof EvenkeelKeyFilter below
        ? below.supportCodegen()
        : !child().supportsColumnar();
  }

  @Override
  public RowSelector.Factory selectors() {
    Sieves sieves = createSieves();
    Expression print = KeyScan.printOf(keys);
    List<Attribute> input = outputAttributes();
    SQLMetric dropped = nodeMetrics().get(DROPPED_ROWS);
    return () -> new VectorSieve(sieves.newSieve(), print, input, dropped);
  }

  @Override
  public RDD<InternalRow> doExecute() {
    Sieves sieves = createSieves();
    List<Expression> print = List.of(KeyScan.printOf(keys));
    List<Attribute> input = outputAttributes();
    SQLMetric dropped = nodeMetrics().get(DROPPED_ROWS);
    return new MappedRdd<>(
        child().execute(),
        InternalRow.class,
        (rows, partition, task) -> {
          Sieve sieve = sieves.newSieve();
          UnsafeProjection printer = Expressions.projection(print, input);
          return new PullIterator<>(() -> {
            while (rows.hasNext()) {
              InternalRow row = rows.next();
              InternalRow key = sieve.rests(1) ? null : printer.apply(row);
              if (key == null || !sieve.drops(key.isNullAt(0), key.getLong(0))) {
                return row;
              }
              dropped.add(1);
            }
            return null;
          });
        });
  }

  @Override
  protected String consumeRow(CodegenContext context, List<ExprCode> input) {
    String sieves = Codegen.reference(context, "sieves", createSieves());
    String sieve =
        Codegen.field(
            context,
            Sieve.class.getName(),
            "sieve",
            name -> name + " = " + sieves + ".newSieve();");
    ExprCode print =
        Codegen.evaluate(
            context, input, Expressions.bind(KeyScan.printOf(keys), outputAttributes()));
    return """
    do {
      if (!%1$s.rests(1)) {
        %2$s
        if (%1$s.drops(%3$s, %4$s)) {
          %5$s.add(1);
          continue;
        }
      }
      %6$s
    } while (false);
    """
        .formatted(
            sieve,
            print.code(),
            print.isNull(),
            print.value(),
            metricTerm(context, DROPPED_ROWS),
            emitRow(context, input));
  }

  /**
   * Which rows pass while the filter is paused depends on their order, so a row checksum further up
   * would differ on a retry unless that order repeats.
   */
  private Sieves createSieves() {
    boolean mayPause =
        grain == Grain.ROW
            && (!Shuffle.usesChecksums(RetryCheck.CHECKSUM) || Lineage.repeatsInOrder(child()));
    return new Sieves(source.keySet(), mayPause);
  }

  /** What a task is sent. */
  public record Sieves(Broadcast<long[]> keySet, boolean mayPause) implements Serializable {
    public Sieve newSieve() {
      return mayPause ? Sieve.resting(keySet.value()) : Sieve.steady(keySet.value());
    }
  }
}

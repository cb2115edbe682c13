package io.evenkeel.api;

import io.evenkeel.core.join.Side;
import io.evenkeel.spark.hotkeys.HotKeyQuery;
import io.evenkeel.spark.hotkeys.Salting;
import io.evenkeel.spark.interop.LogicalPlans;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;

/**
 * Turns a join into one with the same schema and rows, whose hot keys are spread over many tasks.
 *
 * <pre>{@code
 * Dataset<Row> plain = orders.join(customers, "customer_id", "left");
 * Dataset<Row> salted = SaltedJoin.spreadLeft(plain).saltColumns("order_id").build();
 * }</pre>
 *
 * <p>On the side that is spread, each row of a hot key gets a salt from its own content, so that a
 * retried task routes it the same way. The other side's rows of that key are copied once per salt.
 * Other keys are left alone. Instances are immutable.
 */
public final class SaltedJoin {
  private static final int DEFAULT_SALTS = 32;
  private static final int MAX_SALTS = 1024;

  private final Dataset<?> plain;
  private final Side side;
  private final List<String> saltColumns;
  private final int salts;
  private final double minShare;

  private SaltedJoin(
      Dataset<?> plain, Side side, List<String> saltColumns, int salts, double minShare) {
    this.plain = plain;
    this.side = side;
    this.saltColumns = saltColumns;
    this.salts = salts;
    this.minShare = minShare;
  }

  /** For an inner, left outer, semi or anti join whose left side has the hot keys. */
  public static SaltedJoin spreadLeft(Dataset<?> join) {
    return spread(join, Side.LEFT);
  }

  /** For an inner or right outer join whose right side has the hot keys. */
  public static SaltedJoin spreadRight(Dataset<?> join) {
    return spread(join, Side.RIGHT);
  }

  private static SaltedJoin spread(Dataset<?> join, Side side) {
    return new SaltedJoin(join, side, List.of(), DEFAULT_SALTS, HotKeyQuery.DEFAULT_MIN_SHARE);
  }

  /**
   * The columns of the spread side to make the salt from, ideally one unique id. The default is
   * every column that is safe, all of which Spark then has to read.
   */
  public SaltedJoin saltColumns(String first, String... more) {
    List<String> names = Stream.concat(Stream.of(first), Stream.of(more)).toList();
    return new SaltedJoin(plain, side, names, salts, minShare);
  }

  /** Into how many pieces each hot key is cut, from 2 to 1,024. The default is 32. */
  public SaltedJoin salts(int count) {
    if (count < 2 || count > MAX_SALTS) {
      throw new IllegalArgumentException(
          "The number of salts must be from 2 to %s, but is %s".formatted(MAX_SALTS, count));
    }
    return new SaltedJoin(plain, side, saltColumns, count, minShare);
  }

  /** The share of the spread side's rows that makes a key hot. The default is 0.01. */
  public SaltedJoin minShare(double share) {
    HotKeyQuery.checkMinShare(share);
    return new SaltedJoin(plain, side, saltColumns, salts, share);
  }

  /**
   * Reads the spread side once to find its hot keys, and returns the lazy, salted join.
   *
   * @throws IllegalArgumentException before any job runs, if the join cannot be salted safely
   */
  public Dataset<Row> build() {
    return LogicalPlans.toDataset(plain.sparkSession(), salt(LogicalPlans.of(plain)));
  }

  private LogicalPlan salt(LogicalPlan plan) {
    if (plan instanceof Join join) {
      return new Salting(join, side).apply(plain.sparkSession(), saltColumns, salts, minShare);
    }
    // A join on column names has a projection on top, which drops one of each pair of keys.
    if (plan instanceof Project) {
      return LogicalPlans.mapChildren(plan, this::salt);
    }
    throw new IllegalArgumentException(
        "Expected the result of a join, but found %s. Salt the join before further steps"
            .formatted(plan.nodeName()));
  }
}

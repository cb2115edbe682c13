package io.evenkeel.spark.join;

import io.evenkeel.core.join.JoinOutput;
import java.util.Optional;
import org.apache.spark.sql.catalyst.plans.ExistenceJoin;
import org.apache.spark.sql.catalyst.plans.FullOuter$;
import org.apache.spark.sql.catalyst.plans.InnerLike;
import org.apache.spark.sql.catalyst.plans.JoinType;
import org.apache.spark.sql.catalyst.plans.LeftAnti$;
import org.apache.spark.sql.catalyst.plans.LeftOuter$;
import org.apache.spark.sql.catalyst.plans.LeftSemi$;
import org.apache.spark.sql.catalyst.plans.RightOuter$;

/** Translates Spark's join types. */
public final class JoinTypes {
  private JoinTypes() {}

  /** Empty for a type that the hash join does not run. */
  public static Optional<JoinOutput> outputOf(JoinType type) {
    if (type instanceof InnerLike) {
      return Optional.of(JoinOutput.INNER);
    } else if (type instanceof LeftOuter$) {
      return Optional.of(JoinOutput.LEFT_OUTER);
    } else if (type instanceof RightOuter$) {
      return Optional.of(JoinOutput.RIGHT_OUTER);
    } else if (type instanceof FullOuter$) {
      return Optional.of(JoinOutput.FULL_OUTER);
    } else if (type instanceof LeftSemi$) {
      return Optional.of(JoinOutput.LEFT_SEMI);
    } else if (type instanceof LeftAnti$) {
      return Optional.of(JoinOutput.LEFT_ANTI);
    } else if (type instanceof ExistenceJoin) {
      return Optional.of(JoinOutput.EXISTENCE);
    }
    return Optional.empty();
  }
}

package io.evenkeel.doctor.plan;

import io.evenkeel.core.join.JoinOutput;
import io.evenkeel.core.join.Side;
import java.util.Optional;
import java.util.stream.Stream;

/** Spark's join types, and what Spark can do with each side of them. */
public enum JoinType {
  INNER("Inner", "JOIN", "inner"),
  CROSS("Cross", "JOIN", "inner"),
  LEFT_OUTER("LeftOuter", "LEFT JOIN", "left"),
  RIGHT_OUTER("RightOuter", "RIGHT JOIN", "right"),
  FULL_OUTER("FullOuter", "FULL JOIN", "full"),
  LEFT_SEMI("LeftSemi", "LEFT SEMI JOIN", "left_semi"),
  LEFT_ANTI("LeftAnti", "LEFT ANTI JOIN", "left_anti"),
  EXISTENCE("Existence", "", ""),
  LEFT_SINGLE("LeftSingle", "", "");

  private final String printed;
  private final String sql;
  private final String python;

  JoinType(String printed, String sql, String python) {
    this.printed = printed;
    this.sql = sql;
    this.python = python;
  }

  static Optional<JoinType> of(String argument) {
    String name = argument.startsWith("ExistenceJoin") ? EXISTENCE.printed : argument;
    return Stream.of(values()).filter(type -> type.printed.equals(name)).findFirst();
  }

  public String printed() {
    return printed;
  }

  /** False for those that Spark makes from subqueries, and that no JOIN clause can ask for. */
  public boolean canBeWritten() {
    return !sql.isEmpty();
  }

  public String sql() {
    return sql;
  }

  /** As {@code DataFrame.join} takes it. */
  public String python() {
    return python;
  }

  public JoinOutput output() {
    return switch (this) {
      case INNER, CROSS -> JoinOutput.INNER;
      case LEFT_OUTER, LEFT_SINGLE -> JoinOutput.LEFT_OUTER;
      case RIGHT_OUTER -> JoinOutput.RIGHT_OUTER;
      case FULL_OUTER -> JoinOutput.FULL_OUTER;
      case LEFT_SEMI -> JoinOutput.LEFT_SEMI;
      case LEFT_ANTI -> JoinOutput.LEFT_ANTI;
      case EXISTENCE -> JoinOutput.EXISTENCE;
    };
  }

  /** Whether a hash join can have this side as its broadcast. */
  public boolean canBroadcast(Side side) {
    return !output().judges(side);
  }

  /** Splitting one side copies the other. AQE also leaves the types made from subqueries alone. */
  public boolean aqeCanSplit(Side side) {
    return canBeWritten() && !output().judges(side.other());
  }
}

package io.evenkeel.core.join;

/** One of a join's two inputs. */
public enum Side {
  LEFT,
  RIGHT;

  public Side other() {
    return pick(RIGHT, LEFT);
  }

  public <T> T pick(T ifLeft, T ifRight) {
    return this == LEFT ? ifLeft : ifRight;
  }
}

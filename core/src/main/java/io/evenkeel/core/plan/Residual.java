package io.evenkeel.core.plan;

/** What a join does with the pairs whose keys are equal. */
public enum Residual {
  /** They all match. */
  NONE,
  /** Each is tested, or about half of them by one inequality. */
  TESTED,
  /** They are narrowed down by two inequalities, through an index. */
  SEARCHED
}

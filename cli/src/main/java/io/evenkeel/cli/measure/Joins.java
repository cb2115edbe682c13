package io.evenkeel.cli.measure;

/**
 * The joins of a final adaptive plan.
 *
 * @param split how many of Evenkeel's joins split a skewed partition
 */
public record Joins(int total, int onEvenkeel, int split) {
  public String describe() {
    if (total == 0) {
      return "none";
    }
    String share = onEvenkeel + " of " + total + " on Evenkeel";
    return onEvenkeel == 0 ? share : share + ", " + (split == 0 ? "none" : split) + " split";
  }
}

package io.evenkeel.core.statistics;

/** The rows that map tasks wrote outside their {@link HeavyBlocks}, to all partitions together. */
final class LightRows {
  private final long[] before;
  private final long most;

  LightRows(long[] byMapper) {
    before = new long[byMapper.length + 1];
    long largest = 0;
    for (int mapper = 0; mapper < byMapper.length; mapper++) {
      before[mapper + 1] = before[mapper] + byMapper[mapper];
      largest = Math.max(largest, byMapper[mapper]);
    }
    most = largest;
  }

  int mappers() {
    return before.length - 1;
  }

  long between(int startMapper, int endMapper) {
    return before[endMapper] - before[startMapper];
  }

  /** Of any one map task. */
  long most() {
    return most;
  }
}

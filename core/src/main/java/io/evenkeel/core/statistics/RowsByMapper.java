package io.evenkeel.core.statistics;

import java.util.Arrays;

/**
 * Estimates how many rows of some partitions each map task wrote. Heavy blocks are known, and the
 * other rows are shared out by the size of the map tasks.
 *
 * <p>Thousands of partitions may be cut, so nothing here visits every map task. It takes space only
 * for the heavy blocks of its own partitions.
 */
public final class RowsByMapper {
  private final LightRows light;
  private final double unexplainedRows;

  /** The map tasks that have heavy blocks, rising and each once. */
  private final int[] heavyMappers;

  /** The heavy rows before each of those, and then all of them. */
  private final long[] heavyBefore;

  RowsByMapper(long rows, long[] heavyBlocks, LightRows light) {
    this.light = light;
    int[] mappers = new int[heavyBlocks.length];
    heavyBefore = new long[heavyBlocks.length + 1];
    int count = 0;
    long heavyRows = 0;
    for (long block : heavyBlocks) {
      if (count == 0 || mappers[count - 1] != HeavyBlocks.mapper(block)) {
        mappers[count++] = HeavyBlocks.mapper(block);
      }
      heavyRows += HeavyBlocks.rows(block);
      heavyBefore[count] = heavyRows;
    }
    heavyMappers = Arrays.copyOf(mappers, count);
    unexplainedRows = (double) Math.max(0, rows - heavyRows);
  }

  public int mappers() {
    return light.mappers();
  }

  public double of(int mapper) {
    return between(mapper, mapper + 1);
  }

  /** Of the map tasks {@code [start, end)}. It never falls as they become more. */
  public double between(int start, int end) {
    return (double) (heavyRowsBefore(end) - heavyRowsBefore(start))
        + shareOfUnexplained(light.between(start, end));
  }

  /** Of any one map task. */
  public double most() {
    double most = shareOfUnexplained(light.most());
    for (int i = 0; i < heavyMappers.length; i++) {
      long lightRows = light.between(heavyMappers[i], heavyMappers[i] + 1);
      most =
          Math.max(
              most, (double) (heavyBefore[i + 1] - heavyBefore[i]) + shareOfUnexplained(lightRows));
    }
    return most;
  }

  private long heavyRowsBefore(int mapper) {
    int found = Arrays.binarySearch(heavyMappers, mapper);
    return heavyBefore[found >= 0 ? found : -found - 1];
  }

  private double shareOfUnexplained(long lightRows) {
    return unexplainedRows * (double) lightRows / (double) Math.max(1, light.between(0, mappers()));
  }
}

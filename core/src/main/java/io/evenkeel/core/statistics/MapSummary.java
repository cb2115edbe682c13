package io.evenkeel.core.statistics;

import java.io.ByteArrayOutputStream;
import java.io.Serializable;
import java.util.Arrays;

/**
 * What one map task tells the driver: a few bytes for each partition, and at most 4 KB of frequent
 * keys.
 */
public final class MapSummary implements Serializable {
  private static final long serialVersionUID = 1;

  final int mapIndex;
  final long[] keyPrints;
  final long[] keyRows;

  private final byte[] packedRows;
  private final byte[] packedBytes;

  public MapSummary(int mapIndex, long[] rows, long[] bytes, long[] keyPrints, long[] keyRows) {
    this.mapIndex = mapIndex;
    this.keyPrints = keyPrints;
    this.keyRows = keyRows;

    packedRows = pack(rows);
    packedBytes = pack(bytes);
  }

  /** Overwrites the arrays, which must have a place for each partition. */
  void unpack(long[] rows, long[] bytes) {
    unpackInto(packedRows, rows);
    unpackInto(packedBytes, bytes);
  }

  /** Seven bits to a byte, with the top bit set on all but a number's last byte. */
  private static byte[] pack(long[] counts) {
    ByteArrayOutputStream out = new ByteArrayOutputStream(counts.length);
    for (long count : counts) {
      for (; count >= 0x80; count >>>= 7) {
        out.write((int) count | 0x80);
      }
      out.write((int) count);
    }
    return out.toByteArray();
  }

  private static void unpackInto(byte[] packed, long[] counts) {
    Arrays.fill(counts, 0);
    int partition = 0;
    int shift = 0;
    for (byte next : packed) {
      counts[partition] |= (next & 0x7FL) << shift;
      shift += 7;
      if (next >= 0) {
        partition++;
        shift = 0;
      }
    }
  }
}

package io.evenkeel.doctor.log;

import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;

/** Cuts a stream into lines, in one buffer that grows to hold the longest. */
final class Lines {
  /** The plan of a very large query takes some tens of megabytes. */
  static final int MAX_LINE_BYTES = 128 << 20;

  private final InputStream in;
  private final String name;
  private byte[] buffer = new byte[1 << 16];
  private int start;
  private int end = -1;
  private int filled;
  private long number;
  private boolean exhausted;

  Lines(InputStream in, String name) {
    this.in = in;
    this.name = name;
  }

  /** Moves to the next line, if there is one. */
  boolean next() throws IOException {
    if (exhausted) {
      return false;
    }
    number++;
    start = end + 1;
    end = newlineFrom(start);
    while (end == filled && !exhausted) {
      fill();
      end = newlineFrom(end);
    }
    return end > start || !exhausted;
  }

  byte[] buffer() {
    return buffer;
  }

  int start() {
    return start;
  }

  int length() {
    return end - start;
  }

  /** Whether the stream ended before this line did. */
  boolean isUnfinished() {
    return exhausted;
  }

  String place() {
    return name + ", line " + number;
  }

  private int newlineFrom(int from) {
    return Bytes.indexOf('\n', buffer, from, filled);
  }

  private void fill() throws IOException {
    if (filled == buffer.length) {
      makeRoom();
    }
    int count = in.read(buffer, filled, buffer.length - filled);
    exhausted = count < 0;
    filled += Math.max(0, count);
  }

  private void makeRoom() throws BadLogException {
    if (start > 0) {
      System.arraycopy(buffer, start, buffer, 0, filled - start);
      filled -= start;
      end -= start;
      start = 0;
    } else if (buffer.length < MAX_LINE_BYTES) {
      buffer = Arrays.copyOf(buffer, 2 * buffer.length);
    } else {
      throw new BadLogException(
          "%s reaches the limit of %s MB for one line".formatted(place(), MAX_LINE_BYTES >> 20));
    }
  }
}

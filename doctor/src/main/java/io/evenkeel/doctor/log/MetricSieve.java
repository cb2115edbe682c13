package io.evenkeel.doctor.log;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.evenkeel.doctor.plan.Metric;

/**
 * Cuts the metrics that the doctor does not read out of an event, before it is parsed. They are
 * most of a log's bytes, and passing over them here is several times quicker than in the parser.
 *
 * <p>It only saves time. It cuts a flat object that starts exactly as Spark writes a metric, and is
 * followed by another. Those bytes hold bare quotes, so they cannot be inside a string. Anything
 * else is left to the parser.
 */
final class MetricSieve {
  static final MetricSieve OF_TASKS = new MetricSieve("{\"ID\":", ",\"Name\":\"");
  static final MetricSieve OF_PLANS = new MetricSieve("{\"name\":", "\"");

  private static final byte[][] WANTED =
      Metric.labels().stream().map(label -> (label + '"').getBytes(UTF_8)).toArray(byte[][]::new);

  private final byte[] opening;
  private final byte[] beforeLabel;

  /** An id may stand between the two. */
  private MetricSieve(String opening, String beforeLabel) {
    this.opening = opening.getBytes(UTF_8);
    this.beforeLabel = beforeLabel.getBytes(UTF_8);
  }

  /** Moves what is kept to the start of the range, and returns its length. */
  int sift(byte[] bytes, int offset, int length) {
    int end = offset + length;
    int written = offset;
    int unwritten = offset;
    int at = Bytes.indexOf('{', bytes, offset, end);
    while (at < end) {
      int next = Bytes.indexOf('{', bytes, at + 1, end);
      if (isUnwanted(bytes, at, next) && Bytes.startsWith(opening, bytes, next, end)) {
        System.arraycopy(bytes, unwritten, bytes, written, at - unwritten);
        written += at - unwritten;
        unwritten = next;
      }
      at = next;
    }
    System.arraycopy(bytes, unwritten, bytes, written, end - unwritten);
    return written + end - unwritten - offset;
  }

  /** Whether the range is one such metric and a comma. */
  private boolean isUnwanted(byte[] bytes, int start, int end) {
    if (!Bytes.startsWith(opening, bytes, start, end)) {
      return false;
    }
    int at = start + opening.length;
    while (at < end && bytes[at] >= '0' && bytes[at] <= '9') {
      at++;
    }
    if (!Bytes.startsWith(beforeLabel, bytes, at, end)
        || Bytes.indexOf('}', bytes, at, end) != end - 2
        || bytes[end - 1] != ',') {
      return false;
    }
    for (byte[] label : WANTED) {
      if (Bytes.startsWith(label, bytes, at + beforeLabel.length, end)) {
        return false;
      }
    }
    return true;
  }
}

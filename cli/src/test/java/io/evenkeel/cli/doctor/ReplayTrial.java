package io.evenkeel.cli.doctor;

import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.spark.scheduler.ReplayListenerBus;

/** Times Spark's own reader, with no listener, on a plain log. It is the doctor's yardstick. */
final class ReplayTrial {
  private ReplayTrial() {}

  public static void main(String[] args) throws IOException {
    long start = System.nanoTime();
    try (InputStream log = new BufferedInputStream(Files.newInputStream(Path.of(args[0])))) {
      boolean whole = new ReplayListenerBus().replay(log, args[0], false, line -> true);
      System.out.printf("%.1f s, read to the end: %s%n", (System.nanoTime() - start) / 1e9, whole);
    }
  }
}

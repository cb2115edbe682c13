package io.evenkeel.cli.input;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.zip.GZIPInputStream;
import org.apache.commons.io.input.BOMInputStream;

/** Opens UTF-8 text, gzipped or not. Bytes that are not UTF-8 fail the read. */
public final class TextFiles {
  private TextFiles() {}

  public static BufferedReader open(Path file) throws IOException {
    InputStream stored = Files.newInputStream(file);
    try {
      InputStream bytes = isGzipped(file) ? new GZIPInputStream(stored) : stored;
      return new BufferedReader(
          new InputStreamReader(
              BOMInputStream.builder().setInputStream(bytes).get(), UTF_8.newDecoder()));
    } catch (IOException e) {
      stored.close();
      throw e;
    }
  }

  public static boolean isGzipped(Path file) {
    return file.toString().toLowerCase(Locale.ROOT).endsWith(".gz");
  }
}

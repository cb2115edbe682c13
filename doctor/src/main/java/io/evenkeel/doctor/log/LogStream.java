package io.evenkeel.doctor.log;

import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import org.xerial.snappy.SnappyError;

/**
 * The decompressed bytes of one file. Compressed data that stops short, as that of a running
 * application does, ends the stream. Data that is wrong before the file's end is an error.
 */
final class LogStream extends InputStream {
  /** A decompressor that fails loses what it has put out in that call, so calls are kept small. */
  private static final int MAX_READ_BYTES = 1 << 15;

  private final Path path;
  private final InputStream file;
  private @Nullable InputStream decompressed;
  private boolean fileHasEnded;
  private boolean stoppedShort;

  LogStream(Path path) throws IOException {
    this.path = path;
    file =
        new FilterInputStream(Files.newInputStream(path)) {
          @Override
          public int read(byte[] bytes, int offset, int length) throws IOException {
            int count = in.read(bytes, offset, length);
            fileHasEnded |= count < 0;
            return count;
          }

          // Keeps buffers from reading ahead, so that the end is seen only when it is needed.
          @Override
          public int available() {
            return 0;
          }
        };
  }

  boolean stoppedShort() {
    return stoppedShort;
  }

  @Override
  public int read(byte[] bytes, int offset, int length) throws IOException {
    try {
      if (decompressed == null && !stoppedShort) {
        decompressed = Codec.decompress(file);
      }
      return decompressed == null || stoppedShort
          ? -1
          : decompressed.read(bytes, offset, Math.min(length, MAX_READ_BYTES));
    } catch (IOException | RuntimeException | SnappyError e) { // Each codec has its own way.
      if (!fileHasEnded) {
        throw new BadLogException(path + " is damaged, and cannot be read: " + e.getMessage());
      }
      stoppedShort = true;
      return -1;
    }
  }

  @Override
  public int read() throws IOException {
    byte[] one = new byte[1];
    return readNBytes(one, 0, 1) == 1 ? one[0] & 0xFF : -1;
  }

  @Override
  public void close() throws IOException {
    (decompressed == null ? file : decompressed).close();
  }
}

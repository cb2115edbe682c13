package io.evenkeel.engine.memory;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;

/**
 * Memory and disk for an operator under test, which can be made to run out and are checked for
 * leaks.
 */
public final class FakeHost implements MemoryReservation {
  public long limit = Long.MAX_VALUE;
  public int refusedRequest = -1;
  public boolean diskFull;

  public int requests;
  public long held;
  public long peak;
  public int filesCreated;
  public int filesAlive;
  public int openStreams;
  private boolean revoked;

  /** Takes the memory away as Spark does, and returns whether there was any. */
  public boolean revoke() {
    boolean hadMemory = held > 0;
    if (hadMemory) {
      limit = held / 2;
      held = 0;
      revoked = true;
    }
    return hadMemory;
  }

  @Override
  public boolean tryGrowTo(long bytes) {
    boolean granted = requests++ != refusedRequest && bytes <= limit && !revoked;
    if (granted) {
      held = Math.max(held, bytes);
      peak = Math.max(peak, held);
    }
    return granted;
  }

  @Override
  public boolean isRevoked() {
    return revoked;
  }

  @Override
  public void release() {
    held = 0;
    revoked = false;
  }

  public ScratchFile newFile() {
    filesCreated++;
    filesAlive++;
    return new ScratchFile() {
      private byte[] contents;

      @Override
      public OutputStream openForWriting() {
        openStreams++;
        return new ByteArrayOutputStream() {
          @Override
          public void close() throws IOException {
            openStreams--;
            if (diskFull) {
              throw new IOException("No space left on device");
            }
            contents = toByteArray();
          }
        };
      }

      @Override
      public InputStream openForReading() {
        openStreams++;
        return new ByteArrayInputStream(contents) {
          @Override
          public void close() {
            openStreams--;
          }
        };
      }

      @Override
      public void delete() {
        filesAlive--;
        contents = null;
      }
    };
  }
}

package io.evenkeel.engine.memory;

import io.evenkeel.engine.batch.Batch;
import io.evenkeel.engine.batch.BatchCodec;
import io.evenkeel.engine.batch.BatchSource;
import io.evenkeel.engine.batch.ColumnKind;
import java.io.Closeable;
import java.io.IOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;

/** Owns one operator's spill files and their open streams, so that none outlives it. */
public final class SpillSpace {
  private final Supplier<ScratchFile> scratchFiles;
  private final Set<SpillFile> files = new HashSet<>();
  private final Map<Closeable, SpillFile> openStreams = new HashMap<>();
  private final BatchCodec codec = new BatchCodec();
  private long spilledBytes;

  public SpillSpace(Supplier<ScratchFile> scratchFiles) {
    this.scratchFiles = scratchFiles;
  }

  public SpillFile newFile(List<ColumnKind> kinds) {
    SpillFile file = new SpillFile(kinds, this, scratchFiles);
    files.add(file);
    return file;
  }

  /** Writes a whole stream to a new file, which is then ready to be read. */
  public SpillFile writeFile(List<ColumnKind> kinds, BatchSource source) {
    SpillFile file = newFile(kinds);
    for (Batch batch = source.next(); batch != null; batch = source.next()) {
      file.write(batch);
    }
    file.finishWriting();
    return file;
  }

  /** The size in memory of everything spilled so far. */
  public long spilledBytes() {
    return spilledBytes;
  }

  /** Deletes a file that has been read to its end. */
  public void delete(SpillFile file) {
    file.deleteFile();
    files.remove(file);
  }

  /** Deletes every file but the given ones, even if it is still being read or written. */
  public void deleteAllBut(Set<SpillFile> needed) {
    for (Map.Entry<Closeable, SpillFile> open : List.copyOf(openStreams.entrySet())) {
      if (!needed.contains(open.getValue())) {
        abandon(open.getKey());
      }
    }
    for (SpillFile file : List.copyOf(files)) {
      if (!needed.contains(file)) {
        delete(file);
      }
    }
  }

  BatchCodec codec() {
    return codec;
  }

  void countSpilled(long bytes) {
    spilledBytes += bytes;
  }

  <T extends Closeable> T track(SpillFile file, T stream) {
    openStreams.put(stream, file);
    return stream;
  }

  void untrack(Closeable stream) {
    openStreams.remove(stream);
  }

  private void abandon(Closeable stream) {
    untrack(stream);
    try {
      stream.close();
    } catch (IOException ignored) {
      // The file is about to be deleted, and on a full disk this would hide the first error.
    }
  }
}

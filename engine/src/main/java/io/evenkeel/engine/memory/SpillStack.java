package io.evenkeel.engine.memory;

import io.evenkeel.engine.batch.Batch;
import io.evenkeel.engine.batch.BatchSource;
import io.evenkeel.engine.batch.ColumnKind;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;

/** Batches that come back in reverse. All but the latest few are kept on disk. */
public final class SpillStack {
  private final List<ColumnKind> kinds;
  private final SpillSpace space;
  private final long maxBytes;
  private final Deque<Batch> latest = new ArrayDeque<>();
  private final Deque<SpillFile> files = new ArrayDeque<>();
  private long bytes;

  public SpillStack(List<ColumnKind> kinds, SpillSpace space, long maxBytes) {
    this.kinds = kinds;
    this.space = space;
    this.maxBytes = maxBytes;
  }

  public boolean isEmpty() {
    return latest.isEmpty() && files.isEmpty();
  }

  /** Takes over a batch that is not empty. */
  public void push(Batch batch) {
    if (bytes > maxBytes) {
      SpillFile file = space.newFile(kinds);
      latest.descendingIterator().forEachRemaining(file::write);
      file.finishWriting();
      files.push(file);
      latest.clear();
      bytes = 0;
    }
    hold(batch);
  }

  public Batch pop() {
    if (latest.isEmpty()) {
      SpillFile file = files.pop();
      BatchSource stored = file.read();
      for (Batch batch = stored.next(); batch != null; batch = stored.next()) {
        Batch copy = new Batch(kinds);
        copy.append(batch);
        hold(copy);
      }
      space.delete(file);
    }
    bytes -= latest.element().usedBytes();
    return latest.pop();
  }

  private void hold(Batch batch) {
    latest.push(batch);
    bytes += batch.usedBytes();
  }
}

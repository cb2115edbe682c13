package io.evenkeel.engine.sort;

import io.evenkeel.engine.batch.BatchSource;
import io.evenkeel.engine.batch.ColumnKind;
import io.evenkeel.engine.memory.SpillFile;
import io.evenkeel.engine.memory.Workspace;
import java.util.ArrayList;
import java.util.List;

/**
 * The sorted runs of an external sort, in input order. Only adjacent runs are merged, so equal rows
 * keep their order. A merge reads as many files at once as the task has memory for, and at least
 * two.
 */
final class SpilledRuns {
  /** Bounds the open files. */
  private static final int MAX_FAN_IN = 64;

  /** In {@link Workspace#unreservedBytes}. It keeps the passes few if all memory is refused. */
  private static final int GUARANTEED_READER_MEMORY = 6;

  private final List<ColumnKind> kinds;
  private final RowOrder order;
  private final Workspace workspace;
  private List<SpillFile> files = new ArrayList<>();

  SpilledRuns(List<ColumnKind> kinds, RowOrder order, Workspace workspace) {
    this.kinds = kinds;
    this.order = order;
    this.workspace = workspace;
  }

  boolean isEmpty() {
    return files.isEmpty();
  }

  void addRun(BatchSource sortedRows) {
    files.add(writeFile(sortedRows));
  }

  /** Merges all runs into one file, which may be read any number of times. */
  SpillFile mergeToFile() {
    while (files.size() > 1) {
      mergeAdjacentRuns();
    }
    return files.get(0);
  }

  /**
   * Streams the last merge without writing it. If the readers' memory is revoked meanwhile, the
   * remaining rows go to one file.
   */
  BatchSource mergeToStream() {
    while (reserveFanIn(0) < files.size()) {
      mergeAdjacentRuns();
    }
    BatchSource[] remaining = {openMerge(files, workspace.unreservedBytes())};
    return () -> {
      workspace.stopIfKilled();
      if (workspace.isRevoked()) {
        SpillFile file = writeFile(remaining[0]);
        deleteFiles();
        files.add(file);
        remaining[0] = file.read();
        workspace.release();
      }
      return remaining[0].next();
    };
  }

  void deleteFiles() {
    files.forEach(workspace.spills()::delete);
    files.clear();
  }

  private void mergeAdjacentRuns() {
    List<SpillFile> merged = new ArrayList<>();
    for (int from = 0, fanIn; from < files.size(); from += fanIn) {
      fanIn = reserveFanIn(from);
      List<SpillFile> inputs = files.subList(from, from + fanIn);
      if (fanIn == 1) {
        merged.add(inputs.get(0));
      } else {
        merged.add(writeFile(openMerge(inputs, workspace.getSpillBatchBytes())));
        inputs.forEach(workspace.spills()::delete);
      }
    }
    files = merged;
    workspace.release();
  }

  /** Reserves memory for readers of the files at {@code from}, and returns for how many. */
  private int reserveFanIn(int from) {
    int maxFanIn = Math.min(MAX_FAN_IN, files.size() - from);
    long bytes = 0;
    for (int fanIn = 0; fanIn < maxFanIn; fanIn++) {
      bytes += files.get(from + fanIn).getReaderBytes();
      if (!workspace.tryHold(bytes)
          && bytes > GUARANTEED_READER_MEMORY * workspace.unreservedBytes()
          && fanIn >= 2) {
        return fanIn;
      }
    }
    return maxFanIn;
  }

  private BatchSource openMerge(List<SpillFile> inputs, long maxBatchBytes) {
    List<BatchSource> readers = inputs.stream().map(SpillFile::read).toList();
    return readers.size() == 1
        ? readers.get(0)
        : new MergedRuns(readers, kinds, order, maxBatchBytes);
  }

  private SpillFile writeFile(BatchSource rows) {
    return workspace
        .spills()
        .writeFile(
            kinds,
            () -> {
              workspace.stopIfKilled();
              return rows.next();
            });
  }
}

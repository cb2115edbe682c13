package io.evenkeel.spark.memory;

import io.evenkeel.engine.memory.ScratchFile;
import io.evenkeel.engine.memory.SpillSpace;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.File;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.storage.BlockId;
import org.slf4j.LoggerFactory;

/** A file in Spark's local directories, compressed and encrypted as Spark's own spills are. */
public final class LocalScratchFile implements ScratchFile {
  private final SparkEnv env = SparkEnv.get();
  private final TaskContext task;
  private final BlockId block;
  private final File file;

  public static SpillSpace spaceOf(TaskContext task) {
    return new SpillSpace(() -> new LocalScratchFile(task));
  }

  private LocalScratchFile(TaskContext task) {
    this.task = task;
    var created = env.blockManager().diskBlockManager().createTempLocalBlock();
    block = created._1();
    file = created._2();
  }

  @Override
  public OutputStream openForWriting() throws IOException {
    return env.serializerManager()
        .wrapStream(block, new BufferedOutputStream(new FileOutputStream(file)));
  }

  @Override
  public InputStream openForReading() throws IOException {
    return env.serializerManager()
        .wrapStream(block, new BufferedInputStream(new FileInputStream(file)));
  }

  @Override
  public void delete() {
    task.taskMetrics().incDiskBytesSpilled(file.length());
    if (!file.delete() && file.exists()) {
      LoggerFactory.getLogger(LocalScratchFile.class)
          .warn("Could not delete the spill file {}", file);
    }
  }

  @Override
  public String toString() {
    return file.toString();
  }
}

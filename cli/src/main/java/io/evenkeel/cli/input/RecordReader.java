package io.evenkeel.cli.input;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.nio.file.Path;

/** Reads the text files of one table, one after another, and fails on the first bad record. */
interface RecordReader {
  /** Takes each record, with the line on which it starts. */
  interface Sink {
    void accept(ObjectNode record, long line) throws IOException;
  }

  void read(Path file, Sink sink) throws IOException;
}

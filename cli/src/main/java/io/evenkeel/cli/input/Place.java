package io.evenkeel.cli.input;

import java.nio.file.Path;

/** Where a record starts. */
record Place(Path file, long line) {
  String describe() {
    return file + ", line " + line;
  }
}

package io.evenkeel.cli.measure;

/**
 * One attempt of a task.
 *
 * @param joinRows the rows that its joins produced
 */
record Task(
    long launchMillis,
    long finishMillis,
    long shuffleRowsRead,
    long joinRows,
    long shuffleBytesWritten) {
  long millis() {
    return finishMillis - launchMillis;
  }

  long rows() {
    return shuffleRowsRead + joinRows;
  }
}

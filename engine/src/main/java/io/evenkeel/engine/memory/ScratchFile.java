package io.evenkeel.engine.memory;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;

/** A temporary file of the host's, which decides where it lies and how it is protected. */
public interface ScratchFile {
  OutputStream openForWriting() throws IOException;

  InputStream openForReading() throws IOException;

  void delete();
}

package io.evenkeel.doctor;

import io.evenkeel.doctor.diagnosis.Diagnosis;
import io.evenkeel.doctor.diagnosis.Tolerance;
import io.evenkeel.doctor.log.EventLog;
import io.evenkeel.doctor.log.Logs;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** Diagnoses the event logs at a path. */
public final class Doctor {
  private final Tolerance tolerance;
  private final Consumer<String> onSkippedFile;

  /**
   * @param onSkippedFile is told why a file in a folder of logs could not be read
   */
  public Doctor(Tolerance tolerance, Consumer<String> onSkippedFile) {
    this.tolerance = tolerance;
    this.onSkippedFile = onSkippedFile;
  }

  /**
   * One diagnosis for each application, and at least one.
   *
   * @param path a log, a folder of logs, or the zip file that a history server gives out
   */
  public List<Diagnosis> diagnose(Path path) throws IOException {
    return Logs.readEach(path, this::diagnose, onSkippedFile);
  }

  private Diagnosis diagnose(EventLog log) throws IOException {
    Examination examination = new Examination(tolerance, Integer.MAX_VALUE);
    List<String> notes = new ArrayList<>(log.replay(examination.application()));
    if (!examination.application().hasEnded()) {
      notes.add("The log ends before its application does.");
    }
    return examination.diagnosis(notes);
  }
}

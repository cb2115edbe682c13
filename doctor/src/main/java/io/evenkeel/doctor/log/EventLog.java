package io.evenkeel.doctor.log;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import io.evenkeel.doctor.history.Application;
import java.io.ByteArrayInputStream;
import java.io.CharConversionException;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/**
 * The files of one application's log, in the order in which they were written.
 *
 * @param gaps what the files' names show to be missing
 */
public record EventLog(Path location, List<Path> parts, List<String> gaps) {
  /** Enough to tell a log from a file of another kind, before a whole line of that is read. */
  private static final int PREVIEW_BYTES = 64;

  private static final Pattern STARTS_WITH_OBJECT = Pattern.compile("\\ufeff?\\s*\\{");

  /**
   * Reads every event into the application.
   *
   * @return notes on what the log lacks
   */
  public List<String> replay(Application application) throws IOException {
    EventParser parser = new EventParser(application);
    List<String> notes = new ArrayList<>(gaps);
    long events = 0;
    for (Path part : parts) {
      try (LogStream stream = new LogStream(part)) {
        Lines lines = new Lines(checked(stream, part), part.toString());
        boolean cutOff = false;
        while (lines.next()) {
          try {
            events += read(lines, parser, events == 0) ? 1 : 0;
          } catch (BrokenLine broken) {
            if (!lines.isUnfinished() || events == 0) {
              throw new BadLogException(String.valueOf(broken.getMessage()));
            }
            cutOff = true;
          }
        }
        if (cutOff || stream.stoppedShort()) {
          notes.add(part.getFileName() + " is cut off. It was read up to its last whole event.");
        }
      }
    }
    if (events == 0) {
      throw new BadLogException(location + " is no Spark event log, or has no event yet");
    }
    return notes;
  }

  /** Whether the line held an event. */
  private static boolean read(Lines lines, EventParser parser, boolean isFirst) throws IOException {
    String problem = "is no event in JSON";
    try {
      EventParser.Outcome outcome = parser.accept(lines.buffer(), lines.start(), lines.length());
      if (outcome != EventParser.Outcome.NO_EVENT) {
        return outcome == EventParser.Outcome.EVENT;
      }
    } catch (StreamConstraintsException e) {
      throw new BadLogException(
          "%s is nested deeper than the limit of %s levels, or has an overlong name or number"
              .formatted(lines.place(), Json.MAX_DEPTH));
    } catch (BadLogException e) {
      throw new BadLogException(lines.place() + ": " + e.getMessage());
    } catch (JsonProcessingException | CharConversionException e) {
      problem = "is not whole and valid JSON";
    }
    throw new BrokenLine(
        isFirst
            ? "%s %s, so this is no Spark event log, which has one event on each line"
                .formatted(lines.place(), problem)
            : "%s %s; the log is damaged there".formatted(lines.place(), problem));
  }

  private static InputStream checked(InputStream stream, Path part) throws IOException {
    byte[] start = stream.readNBytes(PREVIEW_BYTES);
    String text = new String(start, UTF_8);
    if (!text.isBlank() && !STARTS_WITH_OBJECT.matcher(text).lookingAt()) {
      throw new BadLogException(
          part + " is no Spark event log, which is UTF-8 text with a JSON object on each line");
    }
    return new SequenceInputStream(new ByteArrayInputStream(start), stream);
  }

  /** No fault if it is the last line of a log that is still being written. */
  private static final class BrokenLine extends IOException {
    private static final long serialVersionUID = 1;

    BrokenLine(String message) {
      super(message);
    }
  }
}

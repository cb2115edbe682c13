package io.evenkeel.cli.console;

import java.nio.charset.CharacterCodingException;
import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;
import java.util.List;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.spark.SparkThrowable;
import org.apache.spark.sql.AnalysisException;

/** Finds the one sentence worth reading in a chain of exceptions. */
public final class Failures {
  private Failures() {}

  public static String describe(Throwable failure) {
    List<Throwable> chain = ExceptionUtils.getThrowableList(failure);
    for (Throwable link : chain) {
      if (link instanceof UserError) {
        return String.valueOf(link.getMessage());
      }
      if (link instanceof AnalysisException analysis) {
        return firstLine(analysis.message()) + position(analysis);
      }
    }
    Throwable root = chain.get(chain.size() - 1);
    String cause = describeRoot(root);
    // Spark names the file that it could not read in a wrapper, and the reason in the root.
    return chain.subList(0, chain.size() - 1).stream()
        .filter(link -> hasCondition(link, "FAILED_READ_FILE"))
        .findFirst()
        .map(link -> firstLine(String.valueOf(link.getMessage())) + " " + cause)
        .orElse(cause);
  }

  private static String describeRoot(Throwable root) {
    if (root instanceof OutOfMemoryError) {
      return "out of memory; give Java more, for example with EVENKEEL_JAVA_OPTS=-Xmx8g";
    }
    if (root instanceof CharacterCodingException) {
      return "the text is not UTF-8; save it as UTF-8";
    }
    if (root instanceof NoSuchFileException missing) {
      return "no such file or folder: " + missing.getFile();
    }
    if (root instanceof AccessDeniedException denied) {
      return "permission denied: " + denied.getFile();
    }
    String message = root.getMessage();
    return message == null ? root.toString() : firstLine(message);
  }

  private static String position(AnalysisException failure) {
    if (failure.line().isEmpty() || failure.startPosition().isEmpty()) {
      return "";
    }
    int column = (Integer) failure.startPosition().get() + 1;
    return " (line " + failure.line().get() + ", column " + column + ")";
  }

  private static boolean hasCondition(Throwable failure, String prefix) {
    return failure instanceof SparkThrowable spark
        && String.valueOf(spark.getCondition()).startsWith(prefix);
  }

  private static String firstLine(String message) {
    return message.strip().lines().findFirst().orElse("").replaceAll(" *SQLSTATE: \\w+", "");
  }
}

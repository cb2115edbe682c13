package io.evenkeel.doctor.log;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A cursor over one JSON value. It reads leniently: a value of another kind than expected is passed
 * over, and gives an empty or zero result.
 */
final class Json implements AutoCloseable {
  /** A plan takes two levels for each operator. Spark itself reads and writes half as many. */
  static final int MAX_DEPTH = 2000;

  private static final JsonFactory FACTORY =
      JsonFactory.builder()
          .streamReadConstraints(
              StreamReadConstraints.builder()
                  .maxNestingDepth(MAX_DEPTH)
                  .maxStringLength(Lines.MAX_LINE_BYTES)
                  .build())
          .build();

  /** Reads the value at the cursor. */
  interface Reader<T> {
    T read() throws IOException;
  }

  private final JsonParser parser;

  Json(byte[] bytes, int offset, int length) throws IOException {
    parser = FACTORY.createParser(bytes, offset, length);
    parser.nextToken();
  }

  boolean isBlank() {
    return !parser.hasCurrentToken();
  }

  /** Whether more text follows the value that has been read. */
  boolean hasMore() throws IOException {
    return parser.nextToken() != null;
  }

  /** Starts on an object's fields. Returns the first one's name with the cursor on its value. */
  @Nullable String firstField() throws IOException {
    return enter(JsonToken.START_OBJECT) ? nextField() : null;
  }

  /** Passes over the current value, unless it has been read. Returns null after the last field. */
  @Nullable String nextField() throws IOException {
    parser.skipChildren();
    String name = parser.nextFieldName();
    if (name != null) {
      parser.nextToken();
    }
    return name;
  }

  boolean firstElement() throws IOException {
    return enter(JsonToken.START_ARRAY) && nextElement();
  }

  boolean nextElement() throws IOException {
    parser.skipChildren();
    return parser.nextToken() != JsonToken.END_ARRAY;
  }

  <T> List<T> list(Reader<T> element) throws IOException {
    List<T> list = new ArrayList<>();
    for (boolean more = firstElement(); more; more = nextElement()) {
      list.add(element.read());
    }
    return list;
  }

  /** Those fields of an object whose names are wanted, as text. */
  Map<String, String> texts(Predicate<String> isWanted) throws IOException {
    Map<String, String> texts = new HashMap<>();
    for (String field = firstField(); field != null; field = nextField()) {
      if (isWanted.test(field)) {
        texts.put(field, text());
      }
    }
    return texts;
  }

  /** One field of an object, as text. */
  String textOf(String field) throws IOException {
    return texts(field::equals).getOrDefault(field, "");
  }

  String text() throws IOException {
    JsonToken token = parser.currentToken();
    return token != null && token.isScalarValue() && token != JsonToken.VALUE_NULL
        ? parser.getText()
        : "";
  }

  /** A count, time or id. Spark writes SQL metrics as strings. */
  long count() throws IOException {
    return Math.max(0, number());
  }

  int smallCount() throws IOException {
    return (int) Math.min(Integer.MAX_VALUE, count());
  }

  long number() throws IOException {
    return parser.getValueAsLong();
  }

  double fraction() throws IOException {
    double value = parser.getValueAsDouble();
    return value > 0 ? Math.min(1, value) : 0;
  }

  boolean isTrue() {
    return parser.hasToken(JsonToken.VALUE_TRUE);
  }

  @Override
  public void close() throws IOException {
    parser.close();
  }

  private boolean enter(JsonToken start) throws IOException {
    if (!parser.hasToken(start)) {
      parser.skipChildren();
      return false;
    }
    // So that moving on does not pass over the very container that was entered.
    parser.clearCurrentToken();
    return true;
  }
}

package io.evenkeel.cli.input;

import com.fasterxml.jackson.databind.JsonNode;
import java.math.BigInteger;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.util.Collections;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DecimalType;

/** Chooses the type of one column: the one that holds all its values exactly, or else text. */
final class ValueProfile {
  private enum Kind {
    INTEGER,
    DECIMAL,
    EXPONENT,
    COMMA_DECIMAL,
    BOOLEAN,
    DATE,
    LOCAL_TIME,
    ZONED_TIME,
    /** Digits that have more than one reading, such as 007, 1,234.50 and 01/02/2024. */
    AMBIGUOUS,
    PADDED_TEXT,
    TEXT
  }

  private static final Set<Kind> NUMBERS = EnumSet.of(Kind.INTEGER, Kind.DECIMAL, Kind.EXPONENT);
  private static final Set<Kind> TEXTS = EnumSet.of(Kind.PADDED_TEXT, Kind.TEXT);

  /** An exponent needs a point or a sign, as 12E3 alone may well be a code. */
  private static final Pattern NUMBER =
      Pattern.compile(
          "-?(0|[1-9]\\d*)(?:[.,](\\d+))?((?:(?<=\\.\\d{1,40})[eE]|[eE][-+])\\d{1,2})?");

  /** A fraction to some, and a whole number with a thousands separator to others. */
  private static final Pattern THOUSANDS = Pattern.compile("-?[1-9]\\d{0,2}[.,]\\d{3}");

  private static final Pattern NAMED_MONTH_DATE =
      Pattern.compile("(\\d\\d?[- ]\\p{L}{3,9}|\\p{L}{3,9} \\d\\d?,)[- ]\\d{2,4}");

  private static final Pattern NUMBER_LIKE =
      Pattern.compile("[-+(\\u2212]?\\p{Sc}?\\h?[.,]?\\d[-+\\d.,'\\u2019/:\\heE]*[%)\\p{Sc}]?");
  private static final Pattern ISO_TIME =
      Pattern.compile(
          "\\d{4}-\\d\\d-\\d\\d([T ]\\d\\d:\\d\\d:\\d\\d(?:\\.\\d{1,6})?(Z|[-+]\\d\\d:\\d\\d)?)?");

  private static final int DOUBLE_INTEGER_DIGITS = 15;
  private static final int LONG_DIGITS = 18;

  /** The first value of each kind, with its place, for messages. */
  private final Map<Kind, String> examples = new EnumMap<>(Kind.class);

  private long values;
  private long textValues;
  private int integerDigits;
  private int fractionDigits;
  private boolean exceedsLong;

  /** Whether some value shows that the point or comma is no thousands separator. */
  private boolean hasCertainFraction;

  static boolean looksNumeric(String text) {
    return NUMBER_LIKE.matcher(text).matches();
  }

  /** Adds a CSV field, whose type shows only in its spelling. */
  void addField(String field, Place place) {
    add(kindOfField(field), field, place);
  }

  /** Adds a JSON value. A string stays a string, whatever it spells. */
  void addJson(JsonNode value, Place place) {
    String text = value.asText();
    hasCertainFraction = true;
    add(value.isTextual() ? Kind.TEXT : kindOfField(text), text, place);
  }

  DataType type() {
    Set<Kind> kinds = examples.keySet();
    if (kinds.isEmpty()) {
      return DataTypes.StringType;
    } else if (NUMBERS.containsAll(kinds) || hasDecimalCommas()) {
      return numberType();
    } else if (kinds.equals(Set.of(Kind.BOOLEAN))) {
      return DataTypes.BooleanType;
    } else if (kinds.equals(Set.of(Kind.DATE))) {
      return DataTypes.DateType;
    } else if (Set.of(Kind.DATE, Kind.LOCAL_TIME).containsAll(kinds)) {
      return DataTypes.TimestampNTZType;
    }
    return kinds.equals(Set.of(Kind.ZONED_TIME)) ? DataTypes.TimestampType : DataTypes.StringType;
  }

  boolean hasDecimalCommas() {
    return hasCertainFraction
        && examples.containsKey(Kind.COMMA_DECIMAL)
        && Set.of(Kind.INTEGER, Kind.COMMA_DECIMAL).containsAll(examples.keySet());
  }

  /** What the user should know if the column might have been meant otherwise. */
  Optional<String> doubt() {
    if (type() instanceof DecimalType && fractionDigits > 0) {
      if (hasDecimalCommas()) {
        return Optional.of(
            "is read with a decimal comma, as in " + examples.get(Kind.COMMA_DECIMAL));
      }
      if (!hasCertainFraction) {
        return Optional.of("is read with a decimal point, as in " + examples.get(Kind.DECIMAL));
      }
    }
    if (examples.isEmpty() || !type().equals(DataTypes.StringType)) {
      return Optional.empty();
    }
    if (textValues * 2 > values) {
      return Optional.ofNullable(examples.get(Kind.PADDED_TEXT))
          .map(example -> "keeps the spaces around values such as " + example);
    }
    if (NUMBERS.containsAll(examples.keySet())) {
      return Optional.of("is read as text, because no number type holds all its digits");
    }
    // Kinds are ordered so that the last is the likeliest culprit.
    Kind culprit = Collections.max(examples.keySet());
    return Optional.of("is read as text, because of " + examples.get(culprit));
  }

  private DataType numberType() {
    if (examples.containsKey(Kind.EXPONENT)) {
      return integerDigits <= DOUBLE_INTEGER_DIGITS ? DataTypes.DoubleType : DataTypes.StringType;
    }
    if (fractionDigits == 0 && !exceedsLong) {
      return DataTypes.LongType;
    }
    int precision = integerDigits + fractionDigits;
    return precision <= DecimalType.MAX_PRECISION()
        ? DataTypes.createDecimalType(precision, fractionDigits)
        : DataTypes.StringType;
  }

  private void add(Kind kind, String text, Place place) {
    values++;
    textValues += TEXTS.contains(kind) ? 1 : 0;
    if (!examples.containsKey(kind)) {
      examples.put(kind, "'" + StringUtils.abbreviate(text, 40) + "' (" + place.describe() + ")");
    }
  }

  private Kind kindOfField(String field) {
    String text = field.trim();
    Matcher number = NUMBER.matcher(text);
    if (number.matches()) {
      return measure(number);
    }
    if (text.equalsIgnoreCase("true") || text.equalsIgnoreCase("false")) {
      return Kind.BOOLEAN;
    }
    Matcher time = ISO_TIME.matcher(text);
    if (time.matches()) {
      return kindOfTime(time);
    }
    if (looksNumeric(text) || NAMED_MONTH_DATE.matcher(text).matches()) {
      return Kind.AMBIGUOUS;
    }
    return text.length() < field.length() ? Kind.PADDED_TEXT : Kind.TEXT;
  }

  private Kind measure(Matcher number) {
    int digits = number.group(1).length();
    integerDigits = Math.max(integerDigits, digits);
    boolean hasComma = number.group().contains(",");
    if (number.group(3) != null) {
      return hasComma ? Kind.AMBIGUOUS : Kind.EXPONENT;
    }
    if (number.group(2) != null) {
      fractionDigits = Math.max(fractionDigits, number.group(2).length());
      hasCertainFraction |= !THOUSANDS.matcher(number.group()).matches();
      return hasComma ? Kind.COMMA_DECIMAL : Kind.DECIMAL;
    }
    exceedsLong |= digits > LONG_DIGITS && new BigInteger(number.group()).bitLength() >= Long.SIZE;
    return Kind.INTEGER;
  }

  private static Kind kindOfTime(Matcher time) {
    boolean hasClock = time.group(1) != null;
    try {
      (hasClock ? DateTimeFormatter.ISO_DATE_TIME : DateTimeFormatter.ISO_DATE)
          .parse(time.group().replace(' ', 'T'));
    } catch (DateTimeParseException e) {
      return Kind.AMBIGUOUS;
    }
    if (!hasClock) {
      return Kind.DATE;
    }
    return time.group(2) == null ? Kind.LOCAL_TIME : Kind.ZONED_TIME;
  }
}

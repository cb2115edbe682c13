package io.evenkeel.doctor.plan;

import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A column in a plan.
 *
 * @param type as SQL spells it, or empty where the log does not say
 */
public record Column(String name, long id, String type) {
  private static final Pattern ID = Pattern.compile("#(\\d{1,18})(L?)$");

  private static final Set<String> OTHER_FIXED_TYPES =
      Set.of("float", "double", "boolean", "date", "timestamp", "timestamp_ntz");

  /** The column that an item of a projection or scan gives, be it plain or {@code x AS name}. */
  public static Optional<Column> of(String item) {
    Matcher id = ID.matcher(item);
    if (!id.find()) {
      return Optional.empty();
    }
    List<String> parts = PlanText.split(item.substring(0, id.start()), " AS ");
    return parts.isEmpty()
        ? Optional.empty()
        : Optional.of(
            new Column(
                parts.get(parts.size() - 1),
                Long.parseLong(id.group(1)),
                id.group(2).isEmpty() ? "" : "bigint"));
  }

  /** Empty if the item computes something. */
  public static Optional<Column> ofPlain(String item) {
    return of(item).filter(column -> item.indexOf('#') == column.name.length());
  }

  public boolean isExactNumber() {
    return type.endsWith("int") || type.startsWith("decimal");
  }

  public boolean isFixedWidth() {
    return isExactNumber() || OTHER_FIXED_TYPES.contains(type);
  }
}

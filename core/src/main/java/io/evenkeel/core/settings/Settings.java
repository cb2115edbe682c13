package io.evenkeel.core.settings;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** A session's settings at one moment, and what is wrong with them. */
public final class Settings {
  private final Map<String, String> given = new TreeMap<>();

  /** Keeps the entries of a Spark configuration that are meant for Evenkeel. */
  public Settings(Map<String, String> configuration) {
    configuration.forEach((key, value) -> {
      if (key.regionMatches(true, 0, Setting.PREFIX, 0, Setting.PREFIX.length())) {
        given.put(key, value);
      }
    });
  }

  /** The effective value: {@link Setting#MODE} is off unless {@link Setting#ENABLED} is true. */
  public <T> T get(Setting<T> setting) {
    String value =
        setting.equals(Setting.MODE) && !get(Setting.ENABLED)
            ? Setting.text(Mode.OFF)
            : given.get(setting.key());
    return value == null
        ? setting.defaultValue()
        : setting.parse(value).orElse(setting.valueIfInvalid());
  }

  /** Whether plans may be changed, and that feature is on. */
  public boolean applies(Setting<Boolean> feature) {
    return get(Setting.MODE) == Mode.ON && get(feature);
  }

  /** One message for each unknown key and each invalid value, with the nearest valid one. */
  public List<String> problems() {
    List<String> problems = new ArrayList<>();
    given.forEach((key, value) ->
        Setting.ALL.stream()
            .filter(setting -> setting.key().equals(key))
            .findFirst()
            .ifPresentOrElse(
                setting -> {
                  if (setting.parse(value).isEmpty()) {
                    problems.add(invalidValue(setting, value));
                  }
                },
                () -> problems.add(unknownKey(key))));
    return problems;
  }

  private static String unknownKey(String key) {
    return "Unknown setting %s is ignored. Did you mean %s?"
        .formatted(key, nearest(key, Setting.ALL.stream().map(Setting::key).toList()));
  }

  private static String invalidValue(Setting<?> setting, String value) {
    String advice =
        setting.choices().isEmpty()
            ? "It must be a whole number from 1 to " + Integer.MAX_VALUE + "."
            : "Did you mean '%s'?".formatted(nearest(value, setting.choices()));
    return "Invalid value '%s' for %s, so '%s' is used. %s"
        .formatted(value, setting.key(), Setting.text(setting.valueIfInvalid()), advice);
  }

  private static String nearest(String text, List<String> candidates) {
    return candidates.stream()
        .min(
            Comparator.comparingInt(
                candidate -> edits(Setting.text(text), Setting.text(candidate))))
        .orElseThrow();
  }

  /** Characters to insert or delete. A changed one counts as both, so "of" is nearest to "off". */
  private static int edits(String from, String to) {
    int[] common = new int[to.length() + 1];
    for (int i = 0; i < from.length(); i++) {
      int diagonal = 0;
      for (int j = 1; j <= to.length(); j++) {
        int above = common[j];
        common[j] =
            from.charAt(i) == to.charAt(j - 1) ? diagonal + 1 : Math.max(above, common[j - 1]);
        diagonal = above;
      }
    }
    return from.length() + to.length() - 2 * common[to.length()];
  }
}

package io.evenkeel.core.settings;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SettingsTest {
  @Test
  void everythingIsOnByDefault() {
    Settings settings = new Settings(Map.of("spark.sql.shuffle.partitions", "7"));
    assertThat(settings.get(Setting.MODE)).isEqualTo(Mode.ON);
    assertThat(settings.applies(Setting.SKEW_SPLIT)).isTrue();
    assertThat(settings.problems()).isEmpty();
  }

  @Test
  void valuesIgnoreCaseAndSpaces() {
    Settings settings =
        new Settings(
            Map.of("spark.evenkeel.mode", " Observe ", "spark.evenkeel.hashJoin.enabled", "FALSE"));
    assertThat(settings.get(Setting.MODE)).isEqualTo(Mode.OBSERVE);
    assertThat(settings.get(Setting.HASH_JOIN)).isFalse();
    assertThat(settings.problems()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "false, on, OFF",
    "FALSE, observe, OFF",
    "flase, on, OFF",
    "true, off, OFF",
    "true, observe, OBSERVE",
    "true, on, ON"
  })
  void enabledFalseOverridesTheMode(String enabled, String mode, Mode expected) {
    Settings settings =
        new Settings(Map.of("spark.evenkeel.enabled", enabled, "spark.evenkeel.mode", mode));
    assertThat(settings.get(Setting.MODE)).isEqualTo(expected);
    assertThat(settings.applies(Setting.HASH_JOIN)).isEqualTo(expected == Mode.ON);
  }

  @Test
  void anInvalidModeMeansOff() {
    Settings settings = new Settings(Map.of("spark.evenkeel.mode", "obsrve"));
    assertThat(settings.get(Setting.MODE)).isEqualTo(Mode.OFF);
    assertThat(settings.problems())
        .containsExactly(
            "Invalid value 'obsrve' for spark.evenkeel.mode, so 'off' is used. Did you mean 'observe'?");
  }

  @Test
  void aMisspeltBooleanIsNotReadAsFalse() {
    Settings settings = new Settings(Map.of("spark.evenkeel.skewSplit.enabled", "ture"));
    assertThat(settings.get(Setting.SKEW_SPLIT)).isTrue();
    assertThat(settings.problems()).singleElement().asString().endsWith("Did you mean 'true'?");
  }

  @Test
  void aNumberOutOfRangeGivesTheRange() {
    Settings settings = new Settings(Map.of("spark.evenkeel.skewSplit.maxPieces", "0"));
    assertThat(settings.get(Setting.MAX_PIECES)).isEqualTo(10_000);
    assertThat(settings.problems())
        .singleElement()
        .asString()
        .contains("'0'", "from 1 to 2147483647");
  }

  @Test
  void aMisspeltKeyGetsTheNearestOne() {
    assertThat(
            new Settings(
                    Map.of(
                        "spark.evenkeel.skewsplit.enable", "false", "spark.Evenkeel.mode", "off"))
                .problems())
        .containsExactly(
            "Unknown setting spark.Evenkeel.mode is ignored. Did you mean spark.evenkeel.mode?",
            "Unknown setting spark.evenkeel.skewsplit.enable is ignored. Did you mean spark.evenkeel.skewSplit.enabled?");
  }
}

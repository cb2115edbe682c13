package io.evenkeel.core.settings;

/** The master switch. */
public enum Mode {
  ON,
  OBSERVE,
  OFF
}

package io.evenkeel.doctor.diagnosis;

/** One condition that AQE sets for a split, with the numbers that it was held to. */
public record Check(String name, boolean passed, String detail) {}

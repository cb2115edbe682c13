package io.evenkeel.doctor.report;

import java.util.List;

/** Cells of plain text. */
public record Table(List<String> header, List<List<String>> rows) {}

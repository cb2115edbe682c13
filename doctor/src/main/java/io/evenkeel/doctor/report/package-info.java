/** Writes diagnoses as HTML and JSON, and holds the wording that the terminal shares with them. */
package io.evenkeel.doctor.report;

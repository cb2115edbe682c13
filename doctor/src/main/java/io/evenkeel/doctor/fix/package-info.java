/**
 * Writes fixes in SQL and PySpark. Code is either exact or has a {@code <hole>} that cannot be run
 * until it is filled, and text from a log enters it only as a quoted name or value.
 */
package io.evenkeel.doctor.fix;

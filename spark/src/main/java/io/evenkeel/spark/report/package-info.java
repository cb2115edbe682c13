/** Tells the user what was decided: in {@code EXPLAIN}, on the listener bus and in SQL. */
package io.evenkeel.spark.report;

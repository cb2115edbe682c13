/** Aggregates that need all of a group's values, computed on a window over those values. */
package io.evenkeel.spark.aggregate;

/** Moves Spark SQL values into the engine's columns and out again. */
package io.evenkeel.spark.columns;

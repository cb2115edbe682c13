/**
 * Evens out a stage once its inputs are complete. The classes here describe the stage to the
 * planner in {@code core} and apply its answer; the arithmetic is the planner's.
 */
package io.evenkeel.spark.balance;

/**
 * Finds in a join's condition the parts by which its pairs can be narrowed down. Each is only a
 * necessary condition: the original one still decides every match.
 */
package io.evenkeel.spark.condition;

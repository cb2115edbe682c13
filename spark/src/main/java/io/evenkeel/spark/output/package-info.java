/**
 * What the consumers of a join or a window can observe beyond its rows: their order, the current
 * input file, and the size and number of the files that they are written to.
 */
package io.evenkeel.spark.output;

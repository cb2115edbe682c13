/**
 * The joins that replace Spark's nested loops.
 *
 * <p>Each needs to see its data before it can be laid out, and reads it more than once. So it runs
 * its shuffles itself, when it is executed, as Spark's range partitioner does. AQE sees none of
 * them, and so can never take filtered or copied rows for one of the query's own inputs.
 */
package io.evenkeel.spark.search;

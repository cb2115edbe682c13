/** The hash join as a Spark operator: its plan node, its RDDs and the code that it generates. */
package io.evenkeel.spark.join;

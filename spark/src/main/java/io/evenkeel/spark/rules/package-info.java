/** The rules that swap Spark's shuffled joins and their exchanges for ours, or record why not. */
package io.evenkeel.spark.rules;

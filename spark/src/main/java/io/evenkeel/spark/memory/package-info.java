/** The engine's memory and disk, taken from Spark's task memory manager and block manager. */
package io.evenkeel.spark.memory;

/**
 * Everything that depends on the Scala version or the Spark line. No other package imports {@code
 * scala.*}: they extend the base classes here and use Java's own types.
 */
package io.evenkeel.spark.interop;

/** The extension. {@link io.evenkeel.spark.Installer} lists its rules in the order they run. */
package io.evenkeel.spark;

/** The doctor inside a running application: its listener, and its tab in the Spark UI. */
package io.evenkeel.spark.ui;

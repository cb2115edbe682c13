/** What one run of a query cost, and which joins it ran, from Spark's listener events. */
package io.evenkeel.cli.measure;

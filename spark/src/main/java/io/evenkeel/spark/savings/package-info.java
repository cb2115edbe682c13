/** The ways in which a join comes to move less data. */
package io.evenkeel.spark.savings;

/**
 * The join benchmark. The command makes the tables and starts one worker JVM per engine; the suite
 * is the SQL among this package's resources.
 */
package io.evenkeel.cli.bench;

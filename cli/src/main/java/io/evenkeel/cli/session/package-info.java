/** The Spark that runs inside the command's own JVM. */
package io.evenkeel.cli.session;

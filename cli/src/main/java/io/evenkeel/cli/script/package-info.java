/** SQL scripts, cut into statements with Spark's own lexer. */
package io.evenkeel.cli.script;

/** What the user sees: tables, notes, the progress bar and failures. */
package io.evenkeel.cli.console;

/** The commands of {@code ./evenkeel}: their options and the order of their steps. */
package io.evenkeel.cli;

/** The doctor's reports on the terminal and on disk. */
package io.evenkeel.cli.doctor;

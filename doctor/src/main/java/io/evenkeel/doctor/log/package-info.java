/** Finds event logs, decompresses them, and reads their lines of JSON as a stream. */
package io.evenkeel.doctor.log;

/** Judges each operator. A rule is one class that gives a finding or nothing. */
package io.evenkeel.doctor.causes;

/** Sets two runs of a job side by side, to check a fix. */
package io.evenkeel.doctor.change;

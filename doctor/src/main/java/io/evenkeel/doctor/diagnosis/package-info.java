/** The doctor's answer, as plain values that hold on to no plan or task. */
package io.evenkeel.doctor.diagnosis;

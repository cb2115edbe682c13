/** What was done with each join, and why. */
package io.evenkeel.core.decision;

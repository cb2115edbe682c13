/**
 * One query with Evenkeel off and on, in one session: are the rows the same, and how long did each
 * way take?
 */
package io.evenkeel.cli.compare;

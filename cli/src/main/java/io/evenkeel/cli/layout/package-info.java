/** Prints advice on layouts, and writes checked copies of tables. No source is ever written to. */
package io.evenkeel.cli.layout;

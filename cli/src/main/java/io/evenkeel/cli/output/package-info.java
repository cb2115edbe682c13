/** Results and files, which appear whole or not at all. */
package io.evenkeel.cli.output;

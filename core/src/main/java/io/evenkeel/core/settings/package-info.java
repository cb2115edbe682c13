/** The {@code spark.evenkeel.*} settings: their one definition, parsing and documentation. */
package io.evenkeel.core.settings;

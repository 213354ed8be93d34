/** The favor command: its entry point, and what all subcommands share. */
@NullMarked
package org.favorgrid.cli;

import org.jspecify.annotations.NullMarked;

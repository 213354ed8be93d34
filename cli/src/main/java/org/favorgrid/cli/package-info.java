/** The entry point of the favor command. The subcommands are in the packages below it. */
@NullMarked
package org.favorgrid.cli;

import org.jspecify.annotations.NullMarked;

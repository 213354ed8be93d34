/** The process's standard streams and signals. */
@NullMarked
package org.favorgrid.cli.console;

import org.jspecify.annotations.NullMarked;

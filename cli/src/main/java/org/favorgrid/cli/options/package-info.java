/** Options and arguments that several commands share. */
@NullMarked
package org.favorgrid.cli.options;

import org.jspecify.annotations.NullMarked;

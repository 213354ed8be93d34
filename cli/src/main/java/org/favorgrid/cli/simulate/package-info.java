/** The commands that try policies in virtual time. */
@NullMarked
package org.favorgrid.cli.simulate;

import org.jspecify.annotations.NullMarked;

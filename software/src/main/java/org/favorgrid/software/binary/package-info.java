/** Reads from compiled programs what they need of a machine. */
@NullMarked
package org.favorgrid.software.binary;

import org.jspecify.annotations.NullMarked;

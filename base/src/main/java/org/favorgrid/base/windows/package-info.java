/** Calls into 64-bit Windows, through JNA. */
@NullMarked
package org.favorgrid.base.windows;

import org.jspecify.annotations.NullMarked;

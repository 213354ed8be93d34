/** Calls into 64-bit Windows, through JNA. No class here may be used on another system. */
@NullMarked
package org.favorgrid.base.windows;

import org.jspecify.annotations.NullMarked;

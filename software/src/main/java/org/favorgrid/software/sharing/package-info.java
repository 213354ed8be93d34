/** Decides which files other labs get, and adds the shared libraries that programs need. */
@NullMarked
package org.favorgrid.software.sharing;

import org.jspecify.annotations.NullMarked;

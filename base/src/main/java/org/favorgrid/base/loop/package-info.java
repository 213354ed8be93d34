/** The thread on which a shell drives its core. */
@NullMarked
package org.favorgrid.base.loop;

import org.jspecify.annotations.NullMarked;

/** The lab as one kind of visitor may see it. What viewers must not know is left out here, and nowhere else. */
@NullMarked
package org.favorgrid.web.snapshot;

import org.jspecify.annotations.NullMarked;

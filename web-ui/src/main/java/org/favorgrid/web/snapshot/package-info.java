/** The lab as one audience may see it. What viewers must not know is left out here, and nowhere else. */
@NullMarked
package org.favorgrid.web.snapshot;

import org.jspecify.annotations.NullMarked;

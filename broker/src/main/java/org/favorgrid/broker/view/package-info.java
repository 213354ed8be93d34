/** The job folder as tasks are to see it: without what is ignored, and as it was before the current phase changed it. */
@NullMarked
package org.favorgrid.broker.view;

import org.jspecify.annotations.NullMarked;

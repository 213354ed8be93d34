/** Carries a job from its user's machine into the spool. */
@NullMarked
package org.favorgrid.spool.upload;

import org.jspecify.annotations.NullMarked;

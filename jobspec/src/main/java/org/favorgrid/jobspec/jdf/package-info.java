/** Reads OurGrid's job description files. */
@NullMarked
package org.favorgrid.jobspec.jdf;

import org.jspecify.annotations.NullMarked;

/** The one model that every kind of job file is read into. */
@NullMarked
package org.favorgrid.jobspec;

import org.jspecify.annotations.NullMarked;

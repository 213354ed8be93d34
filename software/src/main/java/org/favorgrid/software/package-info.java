/** Gets a job's software ready to travel, on the user's machine. */
@NullMarked
package org.favorgrid.software;

import org.jspecify.annotations.NullMarked;

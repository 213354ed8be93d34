/** Keeping a desktop awake while it runs tasks. */
@NullMarked
package org.favorgrid.worker.power;

import org.jspecify.annotations.NullMarked;

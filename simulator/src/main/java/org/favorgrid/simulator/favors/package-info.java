/** Does lending pay, and free riding not? */
@NullMarked
package org.favorgrid.simulator.favors;

import org.jspecify.annotations.NullMarked;

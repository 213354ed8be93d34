/** Statistics over simulated runs. */
@NullMarked
package org.favorgrid.simulator.stats;

import org.jspecify.annotations.NullMarked;

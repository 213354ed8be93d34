/** The real broker, peer and worker cores, with virtual time, links and machines around them. */
@NullMarked
package org.favorgrid.simulator.grid;

import org.jspecify.annotations.NullMarked;

/** How close does a broker that knows nothing come to schedulers that are told the truth? */
@NullMarked
package org.favorgrid.simulator.replication;

import org.jspecify.annotations.NullMarked;

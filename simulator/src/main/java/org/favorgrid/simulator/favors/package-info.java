/** Measures whether labs gain by lending, and whether free riders are kept from gaining. */
@NullMarked
package org.favorgrid.simulator.favors;

import org.jspecify.annotations.NullMarked;

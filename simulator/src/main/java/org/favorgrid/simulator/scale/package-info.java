/** What a peer sends, and how soon a job finds a lender, as a grid grows. */
@NullMarked
package org.favorgrid.simulator.scale;

import org.jspecify.annotations.NullMarked;

/** What experiments share: their results, as figures and as charts. */
@NullMarked
package org.favorgrid.simulator;

import org.jspecify.annotations.NullMarked;

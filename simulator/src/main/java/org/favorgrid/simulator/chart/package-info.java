/** Charts of simulated results, as SVG. */
@NullMarked
package org.favorgrid.simulator.chart;

import org.jspecify.annotations.NullMarked;

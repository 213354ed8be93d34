/** What does sending tasks to their data save, over slow links between labs? */
@NullMarked
package org.favorgrid.simulator.data;

import org.jspecify.annotations.NullMarked;

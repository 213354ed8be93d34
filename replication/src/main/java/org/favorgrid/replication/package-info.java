/** Which task goes on which slot. Plain code, without I/O, threads or clocks. */
@NullMarked
package org.favorgrid.replication;

import org.jspecify.annotations.NullMarked;

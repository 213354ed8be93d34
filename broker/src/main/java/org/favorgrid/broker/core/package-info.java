/** The broker's decisions: what to send where, which result counts, and what follows a failure. No I/O, threads or clocks. */
@NullMarked
package org.favorgrid.broker.core;

import org.jspecify.annotations.NullMarked;

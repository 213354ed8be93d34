/** Compares the broker, which knows no task sizes or machine speeds in advance, with schedulers that are told them. */
@NullMarked
package org.favorgrid.simulator.replication;

import org.jspecify.annotations.NullMarked;

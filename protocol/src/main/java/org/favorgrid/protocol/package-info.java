/**
 * The messages and values that brokers, peers and workers exchange. Constructors validate their arguments, since they
 * also run on data from other labs.
 */
@NullMarked
package org.favorgrid.protocol;

import org.jspecify.annotations.NullMarked;

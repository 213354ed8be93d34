/** The sources of a stream's items, which are watched files or lines of input. */
@NullMarked
package org.favorgrid.broker.stream.source;

import org.jspecify.annotations.NullMarked;

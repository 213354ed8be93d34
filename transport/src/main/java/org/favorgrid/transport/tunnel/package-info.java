/** Streams of bytes that pass through proxies, on threads whose number does not grow with the streams. */
@NullMarked
package org.favorgrid.transport.tunnel;

import org.jspecify.annotations.NullMarked;

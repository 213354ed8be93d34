/** Kryo encoding of everything that travels. Decoding assumes that the sender is hostile. */
@NullMarked
package org.favorgrid.transport.codec;

import org.jspecify.annotations.NullMarked;

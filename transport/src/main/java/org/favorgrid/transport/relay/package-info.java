/** Relaying: a lab that can be dialled passes other labs' TLS connections on to a lab that cannot. */
@NullMarked
package org.favorgrid.transport.relay;

import org.jspecify.annotations.NullMarked;

/** Links: ordered messages and streamed blobs between two roles, over mutual TLS or within one process. */
@NullMarked
package org.favorgrid.transport.link;

import org.jspecify.annotations.NullMarked;

/** Opens a shell in which one task of a job can be tried by hand. It is not part of the API. */
@NullMarked
package org.favorgrid.client.debug;

import org.jspecify.annotations.NullMarked;

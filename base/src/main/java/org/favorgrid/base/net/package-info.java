/** The HTTP proxy that the environment names. */
@NullMarked
package org.favorgrid.base.net;

import org.jspecify.annotations.NullMarked;

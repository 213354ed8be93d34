/** Keeps packs and image layers for all of a user's jobs. */
@NullMarked
package org.favorgrid.software.store;

import org.jspecify.annotations.NullMarked;

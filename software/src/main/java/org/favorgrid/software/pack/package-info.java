/** Cuts files into packs, and writes those. */
@NullMarked
package org.favorgrid.software.pack;

import org.jspecify.annotations.NullMarked;

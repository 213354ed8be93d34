/** Pulls container images from registries, and reads them from archives. */
@NullMarked
package org.favorgrid.software.image;

import org.jspecify.annotations.NullMarked;

/** Lists the files of the software that travels. */
@NullMarked
package org.favorgrid.software.files;

import org.jspecify.annotations.NullMarked;

/** The JGroups channel on which peers tell each other where they are and what they want and offer. */
@NullMarked
package org.favorgrid.transport.grid;

import org.jspecify.annotations.NullMarked;

/** The peer's shell: the threads, links and files around its core. */
@NullMarked
package org.favorgrid.peer;

import org.jspecify.annotations.NullMarked;

/** What streams of bytes share. It is apart from {@code base}, which decisions use and which has no I/O. */
@NullMarked
package org.favorgrid.base.io;

import org.jspecify.annotations.NullMarked;

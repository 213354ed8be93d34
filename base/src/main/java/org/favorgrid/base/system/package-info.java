/** What every role needs from the operating system, in one form for Linux and Windows. */
@NullMarked
package org.favorgrid.base.system;

import org.jspecify.annotations.NullMarked;

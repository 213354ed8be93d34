/** Task lists: one shell command on each line. */
@NullMarked
package org.favorgrid.jobspec.list;

import org.jspecify.annotations.NullMarked;

/** Turns what `favor run` is told, on its command line and in a job file, into a request and a description. */
@NullMarked
package org.favorgrid.jobspec.options;

import org.jspecify.annotations.NullMarked;

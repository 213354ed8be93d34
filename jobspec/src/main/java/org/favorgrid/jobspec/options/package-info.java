/** A job's options, whether they come from the command line, a job.toml or the Java API, and the choice of a reader for its tasks. */
@NullMarked
package org.favorgrid.jobspec.options;

import org.jspecify.annotations.NullMarked;

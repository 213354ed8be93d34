/** The pipeline of a stream: its stages, and the files that it watches. */
@NullMarked
package org.favorgrid.jobspec.pipeline;

import org.jspecify.annotations.NullMarked;

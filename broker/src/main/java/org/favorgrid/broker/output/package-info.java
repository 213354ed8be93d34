/** Writes the files of results into the job folder, and their records into the journal. */
@NullMarked
package org.favorgrid.broker.output;

import org.jspecify.annotations.NullMarked;

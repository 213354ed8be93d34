/** All that is known of a job, kept so that a new broker can go on from any moment. */
@NullMarked
package org.favorgrid.broker.journal;

import org.jspecify.annotations.NullMarked;

/** The stored form in which a user hands a job to their lab. */
@NullMarked
package org.favorgrid.broker.submission;

import org.jspecify.annotations.NullMarked;

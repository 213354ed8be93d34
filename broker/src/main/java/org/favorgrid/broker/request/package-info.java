/** What the user asked of a job, apart from its tasks. */
@NullMarked
package org.favorgrid.broker.request;

import org.jspecify.annotations.NullMarked;

/** Plans a job on the user's machine without running it, to show it or to submit it. It is not part of the API. */
@NullMarked
package org.favorgrid.client.plan;

import org.jspecify.annotations.NullMarked;

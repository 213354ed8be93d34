/** Hands a job to the user's lab. It is not part of the API. */
@NullMarked
package org.favorgrid.client.submit;

import org.jspecify.annotations.NullMarked;

/** Where a job runs: in this process, or on the lab that the user has joined. It is not part of the API. */
@NullMarked
package org.favorgrid.client.backend;

import org.jspecify.annotations.NullMarked;

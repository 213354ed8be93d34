/** Brings the results of submitted jobs home. */
@NullMarked
package org.favorgrid.client.fetch;

import org.jspecify.annotations.NullMarked;

/** Where a job's files are stored: on the user's machine, or in a copy that their lab keeps. */
@NullMarked
package org.favorgrid.broker.storage;

import org.jspecify.annotations.NullMarked;

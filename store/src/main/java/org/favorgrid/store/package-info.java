/** What outlives a process: files, blobs and SQLite. */
@NullMarked
package org.favorgrid.store;

import org.jspecify.annotations.NullMarked;

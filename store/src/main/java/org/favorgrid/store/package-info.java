/** Reads and writes files, blobs and SQLite databases for the other modules. */
@NullMarked
package org.favorgrid.store;

import org.jspecify.annotations.NullMarked;

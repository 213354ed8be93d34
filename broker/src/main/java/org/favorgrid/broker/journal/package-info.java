/**
 * The job's database, from which a new broker can resume at any moment. {@link Journal} opens it, each table has a
 * class, and the numbered SQL scripts beside them define the format.
 */
@NullMarked
package org.favorgrid.broker.journal;

import org.jspecify.annotations.NullMarked;

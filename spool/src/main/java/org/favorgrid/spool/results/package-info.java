/** What a submitted job has changed in its folder, and how much of that its user has fetched. */
@NullMarked
package org.favorgrid.spool.results;

import org.jspecify.annotations.NullMarked;

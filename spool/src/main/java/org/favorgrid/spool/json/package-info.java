/** The JSON in which users' machines and the spool talk. */
@NullMarked
package org.favorgrid.spool.json;

import org.jspecify.annotations.NullMarked;

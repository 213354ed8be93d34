/** Reads HTCondor's submit files, as docs/migrating.md describes them. */
@NullMarked
package org.favorgrid.broker.describe.condor;

import org.jspecify.annotations.NullMarked;

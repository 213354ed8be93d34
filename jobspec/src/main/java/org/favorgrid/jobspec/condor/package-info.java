/** Reads HTCondor's submit files, as docs/migrating.md describes them. */
@NullMarked
package org.favorgrid.jobspec.condor;

import org.jspecify.annotations.NullMarked;

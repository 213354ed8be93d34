/** Requirements and ranks: the subset of HTCondor's ClassAd language that docs/job-reference.md describes. */
@NullMarked
package org.favorgrid.protocol.expr;

import org.jspecify.annotations.NullMarked;

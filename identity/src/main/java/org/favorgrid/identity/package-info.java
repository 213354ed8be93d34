/** Who belongs to the grid: Ed25519 keys, certificate chains back to the founder, and invitations. */
@NullMarked
package org.favorgrid.identity;

import org.jspecify.annotations.NullMarked;

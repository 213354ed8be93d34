/** Checking a machine for the roles that its FAVOR_HOME has, and saying what to mend. */
@NullMarked
package org.favorgrid.doctor;

import org.jspecify.annotations.NullMarked;

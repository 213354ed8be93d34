/** {@code favor doctor}. */
@NullMarked
package org.favorgrid.cli.doctor;

import org.jspecify.annotations.NullMarked;

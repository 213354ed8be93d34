/** {@code favor parallel}: runs the job that {@code jobspec.parallel} reads, and prints what GNU parallel would. */
@NullMarked
package org.favorgrid.cli.parallel;

import org.jspecify.annotations.NullMarked;

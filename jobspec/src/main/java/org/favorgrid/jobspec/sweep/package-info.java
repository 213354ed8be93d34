/** Makes many tasks of one command: parameters, their values, and the placeholders that stand for them. */
@NullMarked
package org.favorgrid.jobspec.sweep;

import org.jspecify.annotations.NullMarked;

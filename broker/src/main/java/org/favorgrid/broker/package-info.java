/** The broker, which runs one job from its journal to its outputs. This package has its threads, its link and its clock. */
@NullMarked
package org.favorgrid.broker;

import org.jspecify.annotations.NullMarked;

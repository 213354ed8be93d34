/** Turns a task list into tasks with their inputs, and finds which earlier results still stand. */
@NullMarked
package org.favorgrid.broker.plan;

import org.jspecify.annotations.NullMarked;

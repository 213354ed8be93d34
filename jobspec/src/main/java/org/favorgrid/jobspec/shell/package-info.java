/**
 * Reads a bash line without running it. {@code Parser} makes a tree; {@code Walk} follows the tree to find the paths
 * and variables that the line uses; {@code Script} inserts the checks for failures that bash would pass over.
 */
@NullMarked
package org.favorgrid.jobspec.shell;

import org.jspecify.annotations.NullMarked;

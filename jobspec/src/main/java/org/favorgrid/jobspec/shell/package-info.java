/**
 * Reads a bash line without running it. {@link ShellReader} is the entry point. {@code ShellParser} makes a tree,
 * {@code ShellAnalyzer} walks it to find the paths and variables that the line uses, and {@code CheckedScriptWriter}
 * inserts checks for the failures that bash would pass over.
 */
@NullMarked
package org.favorgrid.jobspec.shell;

import org.jspecify.annotations.NullMarked;

/** Works out the PATH and the other variables that tasks get with their software. */
@NullMarked
package org.favorgrid.software.variables;

import org.jspecify.annotations.NullMarked;

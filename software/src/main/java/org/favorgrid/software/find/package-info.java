/** Finds the environments, interpreters, libraries and programs that a job uses. */
@NullMarked
package org.favorgrid.software.find;

import org.jspecify.annotations.NullMarked;

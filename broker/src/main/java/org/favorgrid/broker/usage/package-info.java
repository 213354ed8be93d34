/**
 * Checks the files that attempts used. It finds attempts that needed a file which their lab may not have, that read a
 * file which has changed, or that depend on another task.
 */
@NullMarked
package org.favorgrid.broker.usage;

import org.jspecify.annotations.NullMarked;

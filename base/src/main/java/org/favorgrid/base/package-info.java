/** Errors, text and quantities, which every module uses. */
@NullMarked
package org.favorgrid.base;

import org.jspecify.annotations.NullMarked;

/** The vocabulary that all roles share. Constructors validate, since they also run on what a stranger sent. */
@NullMarked
package org.favorgrid.protocol;

import org.jspecify.annotations.NullMarked;

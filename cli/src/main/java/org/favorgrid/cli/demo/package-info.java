/** A small grid on loopback, to watch. */
@NullMarked
package org.favorgrid.cli.demo;

import org.jspecify.annotations.NullMarked;

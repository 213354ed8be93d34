/** The commands that run a lab and join one. */
@NullMarked
package org.favorgrid.cli.lab;

import org.jspecify.annotations.NullMarked;

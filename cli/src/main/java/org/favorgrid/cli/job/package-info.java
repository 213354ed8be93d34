/** The commands that run a job and look after it. */
@NullMarked
package org.favorgrid.cli.job;

import org.jspecify.annotations.NullMarked;

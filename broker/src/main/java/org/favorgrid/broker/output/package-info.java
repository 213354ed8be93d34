/** Brings results home and puts their files in the job folder. */
@NullMarked
package org.favorgrid.broker.output;

import org.jspecify.annotations.NullMarked;

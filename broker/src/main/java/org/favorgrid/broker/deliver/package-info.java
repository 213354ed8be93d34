/** Brings results home and puts their files in the job folder. */
@NullMarked
package org.favorgrid.broker.deliver;

import org.jspecify.annotations.NullMarked;

/** Decides which software and images a job's tasks get, and which paths beyond the job folder they would lack. */
@NullMarked
package org.favorgrid.broker.software;

import org.jspecify.annotations.NullMarked;

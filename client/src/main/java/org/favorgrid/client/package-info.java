/** The Java API: run a job on this machine or on a lab, watch it, wait for it and cancel it. */
@NullMarked
package org.favorgrid.client;

import org.jspecify.annotations.NullMarked;

/** A worker as a service of its lab: its settings, its enrolment, its link to the peer and its control socket. */
@NullMarked
package org.favorgrid.worker.service;

import org.jspecify.annotations.NullMarked;

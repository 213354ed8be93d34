/** The service that submits pilots for a lab, and the link of each pilot. */
@NullMarked
package org.favorgrid.cluster.service;

import org.jspecify.annotations.NullMarked;

/** A server for the kernel's FUSE protocol, whose mounts live in namespaces that end with their tasks. */
@NullMarked
package org.favorgrid.worker.fuse;

import org.jspecify.annotations.NullMarked;

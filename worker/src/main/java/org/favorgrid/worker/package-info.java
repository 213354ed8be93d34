/** The worker: runs what it is given, and keeps each result until its broker has journalled it. */
@NullMarked
package org.favorgrid.worker;

import org.jspecify.annotations.NullMarked;

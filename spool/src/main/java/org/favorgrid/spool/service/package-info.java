/** Joins the spool to a running peer. */
@NullMarked
package org.favorgrid.spool.service;

import org.jspecify.annotations.NullMarked;

/** What a user is shown of a job: its output, its logs and why it failed. */
@NullMarked
package org.favorgrid.broker.report;

import org.jspecify.annotations.NullMarked;

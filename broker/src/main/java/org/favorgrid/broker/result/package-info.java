/**
 * Takes results from the link to the job folder: the order of the steps, and what is done after a crash between any two.
 *
 * <p>Start with {@link org.favorgrid.broker.result.ResultPipeline}. Nothing here touches a file, a thread or a clock. The real broker
 * runs this code on SQLite and the job folder, and the simulator runs it on stores in memory.
 */
@NullMarked
package org.favorgrid.broker.result;

import org.jspecify.annotations.NullMarked;

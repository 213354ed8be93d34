package org.favorgrid.client;

import org.apache.commons.io.function.IOSupplier;
import org.favorgrid.broker.report.TaskOutputPrinter;
import org.favorgrid.broker.stream.source.LineInput;
import org.favorgrid.jobspec.options.JobSource;
import org.favorgrid.jobspec.pipeline.Pipeline;

/**
 * A stream to run.
 *
 * @param lines opens the items of a pipeline that watches no files
 * @param once whether to take only the watched files that are there now
 * @param retry whether to try again the items that were set aside
 * @param output where the tasks' output goes, since a stream keeps none
 */
public record StreamSpec(
        Pipeline pipeline,
        JobSource source,
        IOSupplier<LineInput> lines,
        boolean once,
        boolean retry,
        TaskOutputPrinter.Screen output) {}

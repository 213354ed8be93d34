package org.favorgrid.cli.job;

import java.io.IOException;
import java.util.List;
import org.favorgrid.broker.report.TaskRows;
import org.favorgrid.cli.console.CsvOutput;
import org.jspecify.annotations.Nullable;

/** Prints the rows of a job's tasks as CSV. The first is the header. */
final class TaskCsv implements TaskRows.Reader, AutoCloseable {
    private @Nullable CsvOutput csv;

    @Override
    public void take(List<String> row) throws IOException {
        if (csv == null) {
            csv = new CsvOutput(row);
        } else {
            csv.print(row);
        }
    }

    @Override
    public boolean wantsMore() {
        return !System.out.checkError();
    }

    @Override
    public void close() {
        if (csv != null) {
            csv.close();
        }
    }
}

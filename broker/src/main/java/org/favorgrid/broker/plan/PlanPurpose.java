package org.favorgrid.broker.plan;

import java.io.IOException;
import java.util.OptionalInt;
import org.favorgrid.broker.journal.TaskRecord;
import org.favorgrid.broker.software.SettledSoftware;
import org.favorgrid.jobspec.TaskSpec;

/** Why a job is being planned, which decides how much of the user's machine the planner reads. */
public sealed interface PlanPurpose {
    /** To run it, with a broker on the user's machine. */
    record Run() implements PlanPurpose {}

    /** Only to show it. No file is hashed and no image is pulled, so the journal cannot be used to run the job. */
    record Preview() implements PlanPurpose {}

    /** To hand it to a lab. No file is hashed, but the software is made ready, and the files of all phases are found at once. */
    record Submit(TaskSink tasks) implements PlanPurpose {}

    /** To run it at the lab, where its tasks' profiles already say what their programs and software need. */
    record RunSubmitted(SettledSoftware software) implements PlanPurpose {}

    /** Takes each task as it is planned. */
    interface TaskSink {
        /** The barrier is the line of the {@code wait} that comes just before the task, if one does. */
        void add(TaskSpec described, TaskRecord planned, OptionalInt barrier) throws IOException;
    }

    default boolean isToRun() {
        return this instanceof Run || this instanceof RunSubmitted;
    }
}

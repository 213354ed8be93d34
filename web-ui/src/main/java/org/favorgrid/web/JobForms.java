package org.favorgrid.web;

import java.io.IOException;
import org.favorgrid.base.FavorException;
import org.favorgrid.base.loop.EventLoop;
import org.favorgrid.peer.lab.PeerHandle;
import org.favorgrid.peer.view.JobView;
import org.favorgrid.protocol.JobProgress;
import org.favorgrid.web.access.LoginSession;

/** The forms that steer a job, for its user and for operators. */
final class JobForms {
    private final JobDirectory jobs;
    private final PeerHandle lab;

    JobForms(JobDirectory jobs, PeerHandle lab) {
        this.jobs = jobs;
        this.lab = lab;
    }

    void addTo(FormRoutes forms) {
        forms.addForUsers("cancel", this::cancel);
    }

    private LoginSession.Notice cancel(SubmittedForm form) throws IOException {
        JobView job = named(form);
        if (!lab.ask(core -> core.cancel(job, EventLoop.now()))) {
            throw new FavorException("that job has ended already.");
        }
        log(form, "cancelled", job);
        return LoginSession.Notice.done(
                "Cancelled " + nameOf(job) + ". What has finished is kept, and running it again resumes.");
    }

    private JobView named(SubmittedForm form) {
        return jobs.controlled(form.field("name"), form.optional("owner").orElse(""), form.viewer())
                .orElseThrow(() -> new FavorException(
                        form.viewer().isOperator() ? "this lab has no such job." : "you have no such job."));
    }

    private static void log(SubmittedForm form, String verb, JobView job) {
        if (form.viewer().isOperator()) {
            form.actions().log("%s job %s (%s) of %s".formatted(verb, job.key(), nameOf(job), job.user()));
        }
    }

    private static String nameOf(JobView job) {
        return job.progress().map(JobProgress::name).orElse(job.key());
    }
}

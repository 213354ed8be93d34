package org.favorgrid.web;

import java.io.IOException;
import java.util.regex.Pattern;
import org.favorgrid.base.FavorException;
import org.favorgrid.base.loop.EventLoop;
import org.favorgrid.peer.lab.PeerHandle;
import org.favorgrid.peer.lab.QueueActions;
import org.favorgrid.peer.members.MemberDatabase;
import org.favorgrid.peer.view.JobChange;
import org.favorgrid.peer.view.JobView;
import org.favorgrid.protocol.JobProgress;
import org.favorgrid.web.access.LoginSession;

/** The forms that steer a job, for its user and for operators. */
final class JobForms {
    private final JobDirectory jobs;
    private final MemberDatabase database;
    private final PeerHandle lab;

    JobForms(JobDirectory jobs, MemberDatabase database, PeerHandle lab) {
        this.database = database;
        this.jobs = jobs;
        this.lab = lab;
    }

    void addTo(FormRoutes forms) {
        forms.addForUsers("cancel", this::cancel);
        forms.addForUsers("hold", form -> change(form, named(form), JobChange.HOLD));
        forms.addForUsers("release", form -> change(form, named(form), JobChange.RELEASE));
        forms.addForUsers("priority", this::prioritize);
    }

    private LoginSession.Notice prioritize(SubmittedForm form) throws IOException {
        JobView job = named(form);
        lab.ask(core -> core.queue().controls(job.user(), job.key()))
                .map(controls -> form.viewer().isOperator()
                        ? controls.priority().operator()
                        : controls.priority().user())
                .ifPresent(present -> database.change(tables -> form.requireShown(
                        present.toString(), Pattern.compile("^gave job " + job.key()), tables.changes())));
        return change(form, job, JobChange.priority(form.number("priority", Integer::valueOf)));
    }

    private LoginSession.Notice change(SubmittedForm form, JobView job, JobChange change) throws IOException {
        var queue = new QueueActions(lab);
        String outcome = form.viewer().isOperator()
                ? queue.byOperator(form.actions(), job.user() + "/" + job.key(), change)
                : queue.byUser(job.user(), job.key(), change);
        return LoginSession.Notice.done(outcome.replace("`", ""));
    }

    /** Unlike the other changes, this also serves a job that the queue has forgotten since the peer restarted. */
    private LoginSession.Notice cancel(SubmittedForm form) throws IOException {
        JobView job = named(form);
        if (!lab.ask(core -> core.cancel(job, EventLoop.now()))) {
            throw new FavorException("that job has ended already.");
        }
        String name = job.progress().map(JobProgress::name).orElse(job.key());
        if (form.viewer().isOperator()) {
            form.actions().log("cancelled job %s (%s) of %s".formatted(job.key(), name, job.user()));
        }
        return LoginSession.Notice.done(
                "Cancelled " + name + ". What has finished is kept, and running it again resumes.");
    }

    private JobView named(SubmittedForm form) {
        return jobs.controlled(form.field("name"), form.optional("owner").orElse(""), form.viewer())
                .orElseThrow(() -> new FavorException(
                        form.viewer().isOperator() ? "this lab has no such job." : "you have no such job."));
    }
}

@import org.favorgrid.base.Texts
@import org.favorgrid.web.page.NumberFormats
@import org.favorgrid.web.page.TemplateContext
@import org.favorgrid.web.page.JobPage
@param TemplateContext frame
@param JobPage page
!{var job = page.job();}
!{var tasks = job.tasks();}
!{var costs = job.costs();}
!{var span = page.until() - page.from();}
@template.parts.layout(frame = frame, section = "Jobs", title = job.name(), content = @`
  <div id="head" class="head">
    <div>
      <h1>${job.name()} @template.parts.state(state = job.state())</h1>
      <p>${job.name().endsWith(job.id()) ? "" : job.id() + " · "}${job.user().isEmpty() ? "From" : job.user() + ", of"} lab ${job.lab()} · ${job.isActive() ? "for" : "ran for"} ${NumberFormats.duration(job.millisRun())}</p>
    </div>
    @if(page.access().steers() && job.cancellable())
      <div id="steer" class="actions">
        @if(page.controls() != null)
          !{var controls = page.controls();}
          !{var priority = "" + (frame.isOperator() ? controls.priority().operator() : controls.priority().user());}
          @template.parts.form(frame = frame, action = "priority", name = job.id(), owner = page.access().owner(), shown = priority, content = @`
            <label title="${frame.isOperator() ? "Higher goes first" : "Higher goes first, among your own jobs"}">Priority <input name="priority" type="number" min="-1000000" max="1000000" value="${priority}" required></label>
            <button>Set</button>
          `)
          @if(!controls.isHeld())
            @template.parts.form(frame = frame, action = "hold", name = job.id(), owner = page.access().owner(), confirm = "Hold this job, and stop its running tasks?", content = @`<button>Hold</button>`)
          @elseif(frame.isOperator() || !controls.heldByOperator())
            @template.parts.form(frame = frame, action = "release", name = job.id(), owner = page.access().owner(), content = @`<button class="primary">Release</button>`)
          @endif
        @endif
        @template.parts.form(frame = frame, action = "cancel", name = job.id(), owner = page.access().owner(), confirm = "Cancel this job, and kill its running tasks?", content = @`<button class="danger">Cancel the job</button>`)
      </div>
    @elseif(page.failures() != null && job.cancellable())
      <a id="steer-hint" class="button" href="/signin">Sign in to steer it</a>
    @endif
  </div>
  @if(page.access().othersWithId() > 0)
    <section id="same-id" class="card"><p>Another user has a job with the same id. <a href="/jobs?q=${job.id()}">List them all</a>.</p></section>
  @endif
  <section id="progress" class="card">
    @if(job.own())
      <div class="title">
        <h2>${NumberFormats.whole(tasks.done())} of ${Texts.count(tasks.total(), job.stream() == null ? "task" : "item")} done</h2>
        <span>${job.millisLeft() == null ? "" : "about " + NumberFormats.duration(job.millisLeft()) + " left"}</span>
      </div>
      @template.parts.progress(job = job, size = "large")
      <dl class="tiles plain">
        @template.parts.tile(label = "Succeeded", value = NumberFormats.whole(tasks.succeeded()), colour = "good")
        @template.parts.tile(label = job.stream() == null ? "Failed" : "Set aside", value = NumberFormats.whole(tasks.failed()), colour = "bad")
        @template.parts.tile(label = "Running", value = NumberFormats.whole(tasks.running()), colour = "own")
        @template.parts.tile(label = job.isActive() ? "Waiting" : "Not run", value = NumberFormats.whole(tasks.waiting()), colour = "idle")
        @template.parts.tile(label = "Slots here", value = NumberFormats.whole(job.slotsHere()))
        @template.parts.tile(label = "Borrowed", value = NumberFormats.whole(job.slotsBorrowed()))
      </dl>
    @else
      <h2>It holds ${Texts.count(job.slotsHere(), "slot")} here</h2>
      <p>Its name and progress are on the pages of lab ${job.lab()}. <code>favor peer audit</code> lists what it has run on our hosts.</p>
    @endif
    @if(!job.reason().isEmpty())
      <p class="why"><strong>${job.isActive() ? "Why tasks wait" : "Why it stopped"}</strong> ${NumberFormats.sentence(job.reason())}</p>
    @endif
  </section>
  @if(job.own() && (tasks.failed() > 0 || (page.failures() == null && page.access().wrongLink())))
    @template.parts.failures(page = page, isPrivate = frame.isPrivate())
  @endif
  @if(job.stream() != null)
    @template.parts.stages(query = frame.query(), stream = job.stream(), rows = page.stages())
  @endif
  @if(job.own())
    <section id="attempts" class="card">
      <div class="title">
        <h2>Latest attempts, by host</h2>
        <ul class="key">
          <li><i class="dot good"></i>Succeeded</li>
          <li><i class="dot own"></i>Running</li>
          <li><i class="dot bad"></i>Failed or lost</li>
          <li><i class="dot borrowed"></i>Preempted or void</li>
          <li><i class="dot out"></i>Not needed, or unknown</li>
          <li><i class="dot owner replica"></i>Replica</li>
        </ul>
      </div>
      @if(page.timeline().isEmpty())
        <p class="empty">${job.isActive() ? "Attempts appear here as soon as one starts." : "No attempt was seen."}</p>
      @else
        <div class="timeline" role="img" aria-label="Timeline of attempts. The same address under /api lists them.">
          @for(var worker : page.timeline())
            <p>${worker.name()}<small>${worker.lab()}</small></p>
            <div class="lanes">
              @for(var slot : worker.slots())
                <div>@for(var attempt : slot)<i class="${attempt.replica() ? "replica" : null}" data-fate="${attempt.fate()}" title="Task ${attempt.task()}${attempt.replica() ? ", a replica" : ""}: ${attempt.fate()}, ${Texts.duration(attempt.until() - attempt.from())}" style="left: ${NumberFormats.width(attempt.from() - page.from(), span)}; width: ${NumberFormats.width(attempt.until() - attempt.from(), span)}"></i>@endfor</div>
              @endfor
            </div>
          @endfor
          <div class="axis">@for(int tick = 0; tick <= 4; tick++)<span>${span < 8000 ? Texts.duration(page.from() + span * tick / 4) : NumberFormats.duration(page.from() + span * tick / 4)}</span>@endfor</div>
        </div>
      @endif
    </section>
    <dl id="costs" class="tiles">
      @template.parts.tile(label = "Inputs sent", value = Texts.bytes(costs.bytesSent()), note = Texts.bytes(Math.max(0, costs.bytesNeeded() - costs.bytesSent())) + " saved by reuse")
      @template.parts.tile(label = "Replicas", value = NumberFormats.time(costs.replicaMillis() / 1000.0, "slot"), note = "on attempts that were outrun")
      @template.parts.tile(label = "Preempted", value = NumberFormats.time(costs.preemptedMillis() / 1000.0, "slot"), note = "in slots that were taken back")
      @template.parts.tile(label = "Checks", value = NumberFormats.time(costs.checkMillis() / 1000.0, "slot"), note = "on verifying results")
    </dl>
  @endif
`)

@import org.favorgrid.base.Texts
@import org.favorgrid.web.page.NumberFormats
@import org.favorgrid.web.page.TemplateContext
@import org.favorgrid.web.page.LabPage
@param TemplateContext frame
@param LabPage page
!{var slots = page.slots();}
@template.parts.layout(frame = frame, section = "Lab", title = "Lab", content = @`
  <div id="head" class="head">
    <div>
      <h1>Lab ${page.lab()}</h1>
      <p>${NumberFormats.whole(page.workersOnline())} of ${Texts.count(page.workers(), "host")} up · ${page.labsOnline()} of ${Texts.count(page.labs(), "other lab")} up · ${Texts.count(page.jobs(), "job")}, with ${Texts.count(page.tasksWaiting(), "task")} waiting</p>
    </div>
    @if(page.attention().isEmpty())
      <span class="state large" data-state="succeeded">All is well</span>
    @elseif(page.urgent() == 0)
      <span class="state large">Nothing urgent</span>
    @else
      <span class="state large" data-state="waiting">${Texts.count(page.urgent(), "thing")} to look at</span>
    @endif
  </div>
  <section id="slots" class="card">
    <div class="title"><h2>Slots</h2><span>${NumberFormats.whole(slots.busy())} of ${NumberFormats.whole(slots.total())} at work</span></div>
    @template.parts.slots(slots = slots, size = "large")
    <dl class="tiles plain">
      @template.parts.tile(label = "Own", value = NumberFormats.whole(slots.own()), note = "for our users", colour = "own")
      @template.parts.tile(label = "Lent", value = NumberFormats.whole(slots.lent()), note = "to other labs", colour = "lent")
      @template.parts.tile(label = "With owner", value = NumberFormats.whole(slots.owner()), note = "machine in use", colour = "owner")
      @template.parts.tile(label = "Out of use", value = NumberFormats.whole(slots.out()), note = "drained, paused", colour = "out")
      @template.parts.tile(label = "Idle", value = NumberFormats.whole(slots.idle()), note = "ready for work", colour = "idle")
      @template.parts.tile(label = "Borrowed", value = NumberFormats.whole(page.slotsBorrowed()), note = "from other labs", colour = "borrowed")
    </dl>
  </section>
  <div id="now" class="columns uneven">
    <section class="card">
      <div class="title"><h2>At work in the last hour</h2><a href="/history">More metrics</a></div>
      @template.parts.chart(chart = page.lastHour(), label = "slots at work")
    </section>
    <section class="card">
      <h2>Needs attention</h2>
      @if(page.attention().isEmpty())
        <p class="empty plot">Nothing. Every host is up, tasks can run, and no job is stuck.</p>
      @else
        <ul class="concerns">
          @for(var warning : page.attention())
            <li><i class="dot ${warning.urgent() ? "borrowed" : "out"}"></i><div><a href="${warning.link()}">${warning.text()}</a><small>${warning.advice()}</small></div></li>
          @endfor
        </ul>
      @endif
    </section>
  </div>
  <section id="jobs" class="card">
    <div class="title"><h2>Latest jobs</h2><a href="/jobs">All jobs</a></div>
    @if(page.latestJobs().isEmpty())
      <p class="empty">No job yet. Put one command on each line of a file, and start it with <code>favor run tasks.txt</code>.</p>
    @else
      @template.parts.jobTable(query = frame.query(), jobs = page.latestJobs())
    @endif
  </section>
  <section id="join" class="card">
    <div class="title"><h2>How to join</h2><span>Each way needs an invitation, from <code>favor peer invite</code>.</span></div>
    <div class="columns three">
      <div><h3>Run jobs</h3><p>Here, and on other labs' idle hosts.</p><pre>favor join INVITATION</pre></div>
      <div><h3>Lend a machine</h3><p>It yields whenever its owner is there.</p><pre>favor worker --join INVITATION</pre></div>
      <div><h3>Bring a lab</h3><p>Labs that lend are served first.</p><pre>favor peer init NAME --listen HOST:PORT --join INVITATION</pre></div>
    </div>
    @if(frame.isOperator())
      @template.parts.form(frame = frame, action = "invite", content = @`
        <label>Invite a <select name="kind"><option>worker</option><option>user</option><option>lab</option></select></label>
        <label>named <input name="name" required maxlength="64" size="14" autocomplete="off"></label>
        <label>Uses <input name="uses" type="number" min="1" max="100000" value="1" required></label>
        <button class="primary">Make an invitation</button>
      `)
    @endif
  </section>
`)

@import org.favorgrid.base.Texts
@import org.favorgrid.web.page.NumberFormats
@import org.favorgrid.web.page.TemplateContext
@import org.favorgrid.web.page.WorkerPage
@param TemplateContext frame
@param WorkerPage page
!{var worker = page.host();}
@template.parts.layout(frame = frame, section = "Hosts", title = worker.name(), content = @`
  <div id="head" class="head">
    <div>
      <h1>${worker.name()} @template.parts.state(state = worker.state())</h1>
      <p>${!worker.reason().isEmpty() ? NumberFormats.sentence(worker.reason()) : worker.amiss() ? "It reports a fault. Sign in to read it." : ""}</p>
    </div>
    @if(frame.isOperator())
      <div id="duties" class="actions">
        @if(!worker.duty().equals("enabled") || worker.state().equals("set-aside"))
          @template.parts.form(frame = frame, action = "enable", name = worker.name(), shown = worker.duty(), content = @`<button class="primary">Enable</button>`)
        @endif
        @if(worker.duty().equals("enabled"))
          @template.parts.form(frame = frame, action = "drain", name = worker.name(), shown = worker.duty(), content = @`<button title="Let its tasks finish, and give it no more">Drain</button>`)
        @endif
        @if(!worker.duty().equals("disabled"))
          @template.parts.form(frame = frame, action = "disable", name = worker.name(), shown = worker.duty(), content = @`<button title="Take it out of use now">Disable</button>`)
        @endif
        @template.parts.form(frame = frame, action = "move", name = worker.name(), shown = worker.movedTo(), content = @`
          <select name="pool" aria-label="Pool to move it to">
            <option value="">By the rules</option>
            @for(var pool : page.pools())<option selected="${pool.equals(worker.movedTo())}">${pool}</option>@endfor
          </select>
          <button>Move</button>
        `)
        @template.parts.form(frame = frame, action = "remove", name = worker.name(), kind = "worker", back = "/hosts", confirm = "Remove " + worker.name() + "? It will need a new invitation to come back.", content = @`<button class="danger">Remove</button>`)
      </div>
    @endif
  </div>
  @if(!worker.online())
    <section id="offline" class="card"><p class="empty">This host is not connected. Start <code>favor worker</code> on it, and it comes back by itself.</p></section>
  @else
    <dl id="totals" class="tiles">
      @template.parts.tile(label = "Slots at work", value = worker.slots().busy() + " of " + worker.slots().total(), note = worker.slots().own() + " own, " + worker.slots().lent() + " lent")
      @template.parts.tile(label = "Pool", value = worker.pool(), note = worker.lendable() ? "it may be lent" : "it serves this lab alone")
      @template.parts.tile(label = "Memory", value = Texts.memory(worker.memory()), note = worker.os() + " on " + worker.arch())
      @template.parts.tile(label = "Version", value = worker.version().isEmpty() ? "–" : worker.version(), note = "of FavorGrid")
    </dl>
    <div id="health" class="columns">
      <section class="card">
        <h2>Speed against like machines</h2>
        @for(var rating : page.ratings())
          !{var scale = 1.1 * Math.max(rating.own(), rating.most());}
          <div class="rating">
            <p><strong>${NumberFormats.whole(rating.own())}</strong> ${rating.name()}</p>
            <span class="scale" aria-hidden="true">
              <i class="range" style="left: ${NumberFormats.width(rating.least(), scale)}; width: ${NumberFormats.width(rating.most() - rating.least(), scale)}"></i>
              <i class="median" style="left: ${NumberFormats.width(rating.median(), scale)}"></i>
              <i class="mark" style="left: ${NumberFormats.width(rating.own(), scale)}"></i>
            </span>
            @if(rating.alike() == 0)
              <small>No other rated host has this architecture and as many cores.</small>
            @else
              <small>${NumberFormats.percent(rating.own(), rating.median())} of the median of ${Texts.count(rating.alike(), "like host")}, which range from ${NumberFormats.compact(rating.least())} to ${NumberFormats.compact(rating.most())}</small>
            @endif
          </div>
        @endfor
        @if(page.ratings().isEmpty())<p class="empty">Not rated. The <code>speed</code> probe does that soon after a worker first starts.</p>@endif
      </section>
      <section class="card">
        <h2>Recent failures</h2>
        @if(page.failures().isEmpty())
          <p class="empty">None since the peer started.</p>
        @else
          <ul class="concerns">
            @for(var failure : page.failures())
              <li>
                <i class="dot ${failure.workersFault() ? "bad" : "borrowed"}"></i>
                <div>
                  <a href="${failure.jobAddress().isEmpty() ? null : failure.jobAddress()}">${failure.job()}, task ${failure.task()}</a>
                  <small>${failure.workersFault() ? "The host could not run it" : "It failed"} ${NumberFormats.duration(failure.millisAgo())} ago. ${NumberFormats.sentence(failure.cause())}</small>
                </div>
              </li>
            @endfor
          </ul>
        @endif
      </section>
    </div>
    <div id="facts" class="stack">
      <section class="card"><h2>Attributes</h2>@template.parts.facts(facts = page.attributes())</section>
      <section class="card">
        <h2>From its probes and its owner</h2>
        @if(page.probes().isEmpty())
          <p class="empty">Nothing yet. Add probes in the host's <code>worker.toml</code>.</p>
        @else
          @template.parts.facts(facts = page.probes())
        @endif
      </section>
    </div>
  @endif
`)

@import org.favorgrid.base.Texts
@import org.favorgrid.web.page.NumberFormats
@import org.favorgrid.web.page.TemplateContext
@import org.favorgrid.web.page.PoolsPage
@param TemplateContext frame
@param PoolsPage page
!{var all = page.all();}
@template.parts.layout(frame = frame, section = "Pools", title = "Pools", content = @`
  <div id="head" class="head">
    <div><h1>Pools</h1><p>The hosts that are up. A speed is the sum over all slots that have been rated.</p></div>
  </div>
  <dl id="totals" class="tiles">
    @template.parts.tile(label = "Processors", value = NumberFormats.whole(all.slots().total()), note = "on " + Texts.count(all.hosts(), "host"))
    @template.parts.tile(label = "Memory", value = all.hosts() == 0 ? "–" : Texts.memory(all.memory()), note = "for tasks")
    @template.parts.tile(label = "Integer speed", value = all.mips() == 0 ? "–" : NumberFormats.compact(all.mips()), note = "mips")
    @template.parts.tile(label = "Floating point", value = all.kflops() == 0 ? "–" : NumberFormats.compact(all.kflops() / 1e6), note = "gigaflops")
  </dl>
  <section id="pools" class="card">
    <div class="title"><h2>State</h2>@template.parts.slotKey()</div>
    <table>
      <thead>
      <tr>
        @template.parts.column(query = frame.query(), name = "name", label = "Pool")
        @template.parts.column(query = frame.query(), name = "slots", label = "Slots at work", kind = "amount")
        @template.parts.column(query = frame.query(), name = "hosts", label = "Hosts", kind = "num")
        @template.parts.column(query = frame.query(), name = "memory", label = "Memory", kind = "num wide")
        @template.parts.column(query = frame.query(), name = "mips", label = "mips", kind = "num wide")
      </tr>
      </thead>
      <tbody>
      @for(var pool : page.pools())
        !{var total = pool.total();}
        <tr id="pool-${total.name()}">
          <th scope="row">
            <a href="/hosts?pool=${total.name()}">${total.name()}</a>
            <small>${pool.lends() ? "" : "never lent"} @if(!pool.rule().isEmpty())<code>${pool.rule()}</code>@endif</small>
          </th>
          <td class="grow">
            <div class="measure">@template.parts.slots(slots = total.slots())<span>${NumberFormats.whole(total.slots().busy())} of ${NumberFormats.whole(total.slots().total())}</span></div>
            <small>@for(var state : pool.hostsByState().entrySet())<span class="count">${NumberFormats.whole(state.getValue())} ${state.getKey().replace("owner", "with owner").replace('-', ' ')}</span> @endfor</small>
          </td>
          <td class="num">${NumberFormats.whole(total.hosts())}</td>
          <td class="num wide">${total.hosts() == 0 ? "–" : Texts.memory(total.memory())}</td>
          <td class="num wide">${total.mips() == 0 ? "–" : NumberFormats.compact(total.mips())}</td>
        </tr>
      @endfor
      </tbody>
    </table>
    @if(all.hosts() == 0)
      <p class="empty">No host is up. Start <code>favor worker</code> on one, or <a href="/#join">invite one</a>.</p>
    @endif
  </section>
  @if(all.hosts() > 0)
    <div id="groups" class="columns three">
      @template.parts.groups(query = frame.query(), title = "By owner", groups = page.byOwner(), slots = all.slots().total())
      @template.parts.groups(query = frame.query(), title = "By architecture", groups = page.byArchitecture(), slots = all.slots().total())
      @template.parts.groups(query = frame.query(), title = "By system", groups = page.bySystem(), slots = all.slots().total())
    </div>
  @endif
  @if(!page.resources().isEmpty())
    <section id="resources" class="card">
      <table>
        <thead>
        <tr>
          @template.parts.column(query = frame.query(), name = "resource", label = "Counted resource")
          @template.parts.column(query = frame.query(), name = "resource-used", label = "In use", kind = "amount")
        </tr>
        </thead>
        <tbody>
        @for(var resource : page.resources())
          <tr>
            <th scope="row">${resource.name()}</th>
            <td class="grow">
              <div class="measure">@template.parts.meter(part = resource.used(), whole = resource.capacity())<span>${resource.used()} of ${resource.capacity()}</span></div>
              <small>${NumberFormats.sentence(resource.problem())}</small>
            </td>
          </tr>
        @endfor
        </tbody>
      </table>
    </section>
  @endif
`)

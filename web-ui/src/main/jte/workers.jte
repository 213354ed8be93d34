@import org.favorgrid.base.Texts
@import org.favorgrid.web.page.NumberFormats
@import org.favorgrid.web.page.TemplateContext
@import org.favorgrid.web.page.WorkersPage
@param TemplateContext frame
@param WorkersPage page
!{var query = frame.query();}
@template.parts.layout(frame = frame, section = "Hosts", title = "Hosts", content = @`
  <div id="head" class="head">
    <div><h1>Hosts</h1><p>${NumberFormats.whole(page.online())} of ${Texts.count(page.enrolled(), "host")} up</p></div>
    <form id="filter" role="search" data-keep>
      <input type="search" name="q" value="${query.get("q")}" placeholder="Search" aria-label="Search the hosts" autocomplete="off">
      @template.parts.filter(query = query, name = "state", options = WorkersPage.STATES)
      @template.parts.filter(query = query, name = "pool", options = page.pools())
      <noscript><button>Filter</button></noscript>
    </form>
  </div>
  <section id="hosts" class="card">
    @if(page.enrolled() == 0)
      <p class="empty">No host yet. Make an invitation with <code>favor peer invite worker NAME</code>, and run <code>favor worker --join INVITATION</code> on the machine.</p>
    @elseif(page.hosts().total() == 0)
      <p class="empty">No host matches. <a href="/hosts">Show all</a></p>
    @else
      <table>
        <thead>
        <tr>
          @template.parts.column(query = query, name = "name", label = "Host")
          @template.parts.column(query = query, name = "state", label = "State")
          @template.parts.column(query = query, name = "slots", label = "Slots", kind = "amount")
          @template.parts.column(query = query, name = "pool", label = "Pool", kind = "wide")
          @template.parts.column(query = query, name = "system", label = "System", kind = "wide")
          @template.parts.column(query = query, name = "memory", label = "Memory", kind = "num wide")
          @template.parts.column(query = query, name = "mips", label = "mips", kind = "num wide")
          @template.parts.column(query = query, name = "failures", label = "Failures", kind = "num wide")
          @template.parts.column(query = query, name = "version", label = "Version", kind = "wide")
        </tr>
        </thead>
        <tbody>
        @for(var worker : page.hosts().rows())
          <tr id="host-${worker.id()}">
            <th scope="row"><a href="/hosts/${worker.id()}">${worker.name()}</a></th>
            <td>@template.parts.state(state = worker.state())</td>
            <td>@if(worker.online())<div class="measure short">@template.parts.slots(slots = worker.slots())<span>${worker.slots().busy()} of ${worker.slots().total()}</span></div>@endif</td>
            <td class="wide">${worker.pool()}</td>
            <td class="wide">${worker.os()} ${worker.arch()}</td>
            <td class="num wide">${worker.memory() == 0 ? "" : Texts.memory(worker.memory())}</td>
            <td class="num wide">${worker.mips() == 0 ? "" : NumberFormats.whole(worker.mips())}</td>
            <td class="num wide">${worker.failures() == 0 ? "" : "" + worker.failures()}</td>
            <td class="wide">${worker.version()}</td>
          </tr>
        @endfor
        </tbody>
      </table>
      @template.parts.pager(query = query, table = page.hosts())
    @endif
  </section>
`)

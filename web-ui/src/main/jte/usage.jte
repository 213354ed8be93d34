@import org.favorgrid.web.page.NumberFormats
@import org.favorgrid.web.page.TemplateContext
@import org.favorgrid.web.page.UsagePage
@param TemplateContext frame
@param UsagePage page
!{var query = frame.query();}
!{var total = page.total();}
@template.parts.layout(frame = frame, section = "Usage", title = "Usage", content = @`
  <div id="head" class="head">
    <div><h1>Usage</h1><p>From ${page.since().isEmpty() ? "the start" : page.since().substring(0, 16).replace('T', ' ')} until ${page.until().substring(0, 16).replace('T', ' ')}, by the peer's clock</p></div>
    <nav class="choice" aria-label="Period">
      @for(var preset : UsagePage.presets())
        <a href="${preset.link(query)}" aria-current="${preset.isChosen(query) ? "true" : null}">${preset.label()}</a>
      @endfor
    </nav>
  </div>
  <dl id="totals" class="tiles">
    @template.parts.tile(label = "Core-hours", value = UsagePage.hours(total.coreHours()), note = "at home, lent and borrowed")
    @template.parts.tile(label = "GPU-hours", value = UsagePage.hours(total.gpuHours()), note = UsagePage.hours(total.wastedGpuHours()) + " of them wasted")
    @template.parts.tile(label = "Tasks", value = NumberFormats.whole(total.tasks()), note = "that succeeded")
    @template.parts.tile(label = "Waste", value = NumberFormats.percent(total.wastedCoreHours(), total.coreHours()), note = "failed, lost, outrun, preempted or void")
  </dl>
  <section id="usage" class="card">
    <form id="report" action="/usage" data-keep>
      <label>By <select name="by">
        @for(var grouping : UsagePage.GROUPINGS)
          <option value="${grouping}" selected="${grouping.equals(page.by())}">${grouping.replace(",", " and ")}</option>
        @endfor
        @if(!UsagePage.GROUPINGS.contains(page.by()))<option selected>${page.by()}</option>@endif
      </select></label>
      <label>Since <input name="since" value="${query.get("since")}" placeholder="YYYY-MM-DD or 30d" size="17" autocomplete="off"></label>
      <label>Until <input name="until" value="${query.get("until")}" placeholder="now" size="17" autocomplete="off"></label>
      <button>Show</button>
    </form>
    @if(page.usage().total() == 0)
      <p class="empty">No use was booked in this period.</p>
    @else
      <table>
        <thead>
        <tr>
          @for(var column : page.columns())
            @template.parts.column(query = query, name = column, label = Character.toUpperCase(column.charAt(0)) + column.substring(1).replace('_', ' '))
          @endfor
          @template.parts.column(query = query, name = "cores", label = "Part of all", kind = "amount wide")
          @template.parts.column(query = query, name = "cores", label = "Core-hours", kind = "num")
          @template.parts.column(query = query, name = "gpus", label = "GPU-hours", kind = "num wide")
          @template.parts.column(query = query, name = "tasks", label = "Tasks", kind = "num wide")
          @template.parts.column(query = query, name = "waste", label = "Wasted core-hours", kind = "num")
        </tr>
        </thead>
        <tbody>
        @for(var row : page.usage().rows())
          !{var used = row.used();}
          <tr>
            @for(var name : row.names())
              <th scope="row">${name.text()}@if(name.removed())<small>removed</small>@endif</th>
            @endfor
            <td class="grow wide"><div class="measure short">@template.parts.meter(part = used.coreHours(), whole = total.coreHours())<span>${NumberFormats.percent(used.coreHours(), total.coreHours())}</span></div></td>
            <td class="num">${UsagePage.hours(used.coreHours())}</td>
            <td class="num wide">${UsagePage.hours(used.gpuHours())}</td>
            <td class="num wide">${NumberFormats.whole(used.tasks())}</td>
            <td class="num">${UsagePage.hours(used.wastedCoreHours())}</td>
          </tr>
        @endfor
        </tbody>
      </table>
      @template.parts.pager(query = query, table = page.usage())
    @endif
  </section>
`)

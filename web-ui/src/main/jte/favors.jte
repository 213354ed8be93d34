@import org.favorgrid.web.page.FavorsPage
@import org.favorgrid.web.page.NumberFormats
@import org.favorgrid.web.page.TemplateContext
@param TemplateContext frame
@param FavorsPage page
@template.parts.layout(frame = frame, section = "Favors", title = "Favors", content = @`
  <div id="head" class="head">
    <div><h1>Favors</h1><p>${page.verdict()}</p></div>
    @template.parts.periods(query = frame.query(), current = page.period())
  </div>
  <dl id="totals" class="tiles">
    @template.parts.tile(label = "Received", value = NumberFormats.time(page.received(), "core"), note = "since the lab began", colour = "borrowed")
    @template.parts.tile(label = "Given", value = NumberFormats.time(page.given(), "core"), note = "since the lab began", colour = "lent")
    @template.parts.tile(label = "We owe", value = NumberFormats.time(page.owed(), "core"), note = "repaid from idle slots")
    @template.parts.tile(label = "Gained", value = page.gain() == null ? "–" : "+" + NumberFormats.percent(page.gain(), 1), note = "by borrowing, this past " + page.period())
  </dl>
  @if(page.labs().total() == 0)
    <section id="alone" class="card">
      <p class="empty">There is nobody to trade with yet. Invite a lab with <code>favor peer invite lab NAME</code>.</p>
    </section>
  @else
    <section id="time" class="card">
      <div class="title">
        <h2>Running totals, with ${page.charted().isEmpty() ? "all labs" : "lab " + page.charted()}</h2>
        @if(!page.charted().isEmpty())<a href="${frame.query().with("lab", "")}">All labs</a>@endif
      </div>
      @template.parts.chart(chart = page.overTime(), label = "favors")
    </section>
    <section id="labs" class="card">
      <table>
        <thead>
        <tr>
          @template.parts.column(query = frame.query(), name = "name", label = "Lab")
          @template.parts.column(query = frame.query(), name = "traded", label = "Received and given", kind = "amount wide")
          @template.parts.column(query = frame.query(), name = "received", label = "Received", kind = "num")
          @template.parts.column(query = frame.query(), name = "given", label = "Given", kind = "num")
          @template.parts.column(query = frame.query(), name = "owed", label = "We owe", kind = "num wide")
        </tr>
        </thead>
        <tbody>
        @for(var lab : page.labs().rows())
          <tr id="lab-${lab.id()}">
            <th scope="row"><a href="${frame.query().with("lab", lab.name())}">${lab.name()}</a></th>
            <td class="grow wide pair">
              @template.parts.meter(part = lab.received(), whole = page.largest(), colour = "borrowed")
              @template.parts.meter(part = lab.given(), whole = page.largest(), colour = "lent")
            </td>
            <td class="num">${NumberFormats.time(lab.received(), "core")}</td>
            <td class="num">${NumberFormats.time(lab.given(), "core")}</td>
            <td class="num wide">${NumberFormats.time(lab.balance(), "core")}</td>
          </tr>
        @endfor
        </tbody>
      </table>
      @template.parts.pager(query = frame.query(), table = page.labs())
    </section>
  @endif
`)

@import org.favorgrid.protocol.StreamStats
@import org.favorgrid.base.Texts
@import org.favorgrid.web.page.NumberFormats
@import java.util.List
@import org.favorgrid.web.page.PageQuery
@param PageQuery query
@param StreamStats stream
@param List<StreamStats.Row> rows
<section id="stages" class="card">
  <div class="title">
    <h2>Stages</h2>
    <span>${NumberFormats.rounded(stream.perSecond())} items a second${stream.deadlineMillis() == 0 ? "" : ", each due in " + Texts.duration(stream.deadlineMillis())}</span>
  </div>
  <table>
    <thead>
    <tr>
      @template.parts.column(query = query, name = "stage", label = "Stage")
      @template.parts.column(query = query, name = "backlog", label = "Backlog", kind = "num")
      @template.parts.column(query = query, name = "running", label = "Running", kind = "num wide")
      @template.parts.column(query = query, name = "done", label = "Done", kind = "num wide")
      @template.parts.column(query = query, name = "aside", label = "Set aside", kind = "num wide")
      @template.parts.column(query = query, name = "p50", label = "Median", kind = "num wide")
      @template.parts.column(query = query, name = "p95", label = "95% within", kind = "num wide")
      @template.parts.column(query = query, name = "p99", label = "99% within", kind = "num")
      @template.parts.column(query = query, name = "misses", label = "Misses", kind = "num")
      @template.parts.column(query = query, name = "more", label = "More slots", kind = "num wide")
    </tr>
    </thead>
    <tbody>
    @for(var row : rows)
      <tr>
        <th scope="row">${row.name().isEmpty() ? "All" : row.name()}</th>
        <td class="num">${NumberFormats.whole(row.backlog())}</td>
        <td class="num wide">${NumberFormats.whole(row.running())}</td>
        <td class="num wide">${NumberFormats.whole(row.done())}</td>
        <td class="num wide">${NumberFormats.whole(row.setAside())}</td>
        <td class="num wide">${row.done() == 0 ? "" : Texts.duration(row.latency().p50())}</td>
        <td class="num wide">${row.done() == 0 ? "" : Texts.duration(row.latency().p95())}</td>
        <td class="num">${row.done() == 0 ? "" : Texts.duration(row.latency().p99())}</td>
        <td class="num">${NumberFormats.whole(row.misses())}</td>
        <td class="num wide">${row.moreSlots() == 0 ? "" : NumberFormats.whole(row.moreSlots())}</td>
      </tr>
    @endfor
    </tbody>
  </table>
  @if(!stream.advice().isEmpty())
    <p class="why"><strong>Behind</strong> ${NumberFormats.sentence(stream.advice().replace("`", ""))}</p>
  @endif
</section>

@import org.favorgrid.protocol.StreamStats
@import org.favorgrid.base.Texts
@import org.favorgrid.web.page.NumberFormats
@param StreamStats stream
<section id="stages" class="card">
  <div class="title">
    <h2>Stages</h2>
    <span>${NumberFormats.rounded(stream.perSecond())} items a second${stream.deadlineMillis() == 0 ? "" : ", each due in " + Texts.duration(stream.deadlineMillis())}</span>
  </div>
  <table>
    <thead>
    <tr>
      <th scope="col">Stage</th>
      <th scope="col" class="num">Backlog</th>
      <th scope="col" class="num wide">Running</th>
      <th scope="col" class="num wide">Done</th>
      <th scope="col" class="num wide">Set aside</th>
      <th scope="col" class="num wide">Median</th>
      <th scope="col" class="num wide">95% within</th>
      <th scope="col" class="num">99% within</th>
      <th scope="col" class="num">Misses</th>
      <th scope="col" class="num wide">More slots</th>
    </tr>
    </thead>
    <tbody>
    @for(var row : stream.rows())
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

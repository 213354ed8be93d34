@import java.util.List
@import org.favorgrid.web.page.NumberFormats
@import org.favorgrid.web.page.PoolsPage
@param String title
@param List<PoolsPage.Group> groups
@param int slots
<section class="card">
  <h2>${title}</h2>
  <table class="tight">
    <thead><tr><th scope="col" colspan="2"><span class="unseen">${title}</span></th><th scope="col" class="num">Slots</th><th scope="col" class="num">mips</th></tr></thead>
    <tbody>
    @for(var group : groups)
      <tr>
        <th scope="row">${group.name()}</th>
        <td class="grow">@template.parts.meter(part = group.slots().total(), whole = slots)</td>
        <td class="num">${NumberFormats.whole(group.slots().total())}</td>
        <td class="num">${group.mips() == 0 ? "–" : NumberFormats.compact(group.mips())}</td>
      </tr>
    @endfor
    </tbody>
  </table>
</section>

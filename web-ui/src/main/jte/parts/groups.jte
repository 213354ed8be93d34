@import java.util.List
@import org.favorgrid.web.page.NumberFormats
@import org.favorgrid.web.page.PoolsPage
@import org.favorgrid.web.page.PageQuery
@param PageQuery query
@param String title
@param List<PoolsPage.Group> groups
@param int slots
<section class="card">
  <h2>${title}</h2>
  <table class="tight">
    <thead>
    <tr>
      @template.parts.column(query = query, name = "group", label = "Name")
      <td></td>
      @template.parts.column(query = query, name = "group-slots", label = "Slots", kind = "num")
      @template.parts.column(query = query, name = "group-mips", label = "mips", kind = "num")
    </tr>
    </thead>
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

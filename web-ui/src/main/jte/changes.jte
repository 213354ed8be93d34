@import org.favorgrid.web.page.ChangesPage
@import org.favorgrid.web.page.NumberFormats
@import org.favorgrid.web.page.TemplateContext
@param TemplateContext frame
@param ChangesPage page
@template.parts.layout(frame = frame, section = "", title = "Changes", content = @`
  <div id="head" class="head">
    <div><h1>Changes</h1><p>What operators have done lately, here or on the command line. <code>favor peer changes</code> goes further back.</p></div>
  </div>
  <section id="changes" class="card">
    <table>
      <thead><tr><th scope="col">What</th><th scope="col">Who, and when in UTC</th></tr></thead>
      <tbody>
      @for(var change : page.changes().rows())
        <tr>
          <td class="grow">${NumberFormats.sentence(change.what())}</td>
          <td class="stamp">${change.who()}<small><time datetime="${change.time()}">${change.time().replace('T', ' ').replace("Z", "")}</time></small></td>
        </tr>
      @endfor
      </tbody>
    </table>
    @template.parts.pager(query = frame.query(), table = page.changes())
  </section>
`)

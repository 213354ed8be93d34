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
      <thead>
      <tr>
        @template.parts.column(query = frame.query(), name = "what", label = "What")
        @template.parts.column(query = frame.query(), name = "who", label = "Who")
        @template.parts.column(query = frame.query(), name = "time", label = "When, in UTC", kind = "num")
      </tr>
      </thead>
      <tbody>
      @for(var change : page.changes().rows())
        <tr>
          <td class="grow">${NumberFormats.sentence(change.what())}</td>
          <td class="stamp">${change.who()}</td>
          <td class="num"><time datetime="${change.time()}">${change.time().replace('T', ' ').replace("Z", "")}</time></td>
        </tr>
      @endfor
      </tbody>
    </table>
    @template.parts.pager(query = frame.query(), table = page.changes())
  </section>
`)

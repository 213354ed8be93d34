@import org.favorgrid.web.page.TemplateContext
@param TemplateContext frame
@param String page
@template.parts.layout(frame = frame, section = "", title = "Sign in", live = false, content = @`
  <section class="card alone">
    <h1>Sign in to lab ${page}</h1>
    <p>Operators see names and details, and can make changes. There is no password: run this where the peer runs, and open the link that it prints.</p>
    <pre>favor peer login</pre>
    <p>The link works once, within ten minutes. From another machine it needs HTTPS, or a tunnel such as <code>ssh -L</code>.</p>
  </section>
`)

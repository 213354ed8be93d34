@import org.favorgrid.web.page.TemplateContext
@param TemplateContext frame
@param String page
@template.parts.layout(frame = frame, section = "", title = "Sign in", live = false, content = @`
  <section class="card alone">
    <h1>Sign in to lab ${page}</h1>
    <p>There is no password. As a user, run this and open the link that it prints. You can then see and steer all your own jobs.</p>
    <pre>favor login</pre>
    <p>As an operator, run this where the peer runs. You can then see everything, and make changes.</p>
    <pre>favor peer login</pre>
    <p>A link works once, within ten minutes. From another machine it needs HTTPS, or a tunnel such as <code>ssh -L</code>.</p>
  </section>
`)

@import org.favorgrid.web.page.TemplateContext
@import org.favorgrid.web.page.ErrorPage
@param TemplateContext frame
@param ErrorPage page
@template.parts.layout(frame = frame, section = "", title = page.error(), live = false, content = @`
  <section class="card alone">
    <h1>${page.error()}</h1>
    !{var pieces = page.message().split("\u0060");}
    <p>@for(int at = 0; at < pieces.length; at++)@if(at % 2 == 1)<code>${pieces[at]}</code>@else${pieces[at]}@endif@endfor</p>
    <a class="button" href="/">Go to the lab's page</a>
  </section>
`)

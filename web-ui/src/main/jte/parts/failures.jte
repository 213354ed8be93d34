@import org.favorgrid.web.page.JobPage
@import org.favorgrid.web.page.NumberFormats
@param JobPage page
@param boolean isPrivate
<section id="failures" class="card">
  <h2>Why tasks failed</h2>
  @if(page.failures() == null)
    @if(!isPrivate)
      <p>That is shown only over HTTPS, or through a tunnel such as <code>ssh -L</code>. <code>favor status ${page.job().id()}</code> shows it too.</p>
    @elseif(page.access().wrongLink())
      <p>Your link does not open this job: it was cut short, or the job has been started afresh since. Use the latest link, or run <code>favor login</code>.</p>
    @else
      <p>That is for the job's user. Open the whole link that was printed when the job started, or run <code>favor login</code>.<noscript> The link needs JavaScript.</noscript></p>
    @endif
  @else
    @for(var failure : page.failures())
      <article class="failure">
        <h3><i class="dot bad"></i>${NumberFormats.whole(failure.count())} failed: ${failure.cause()}</h3>
        @if(failure.count() > 1)<p>${JobPage.tasksOf(failure)}</p>@endif
        <small>${failure.tasks().isEmpty() ? "The latest" : "Task " + failure.tasks().get(0)}${failure.where().isEmpty() ? "" : ", on " + failure.where()}</small>
        <pre>${failure.command()}</pre>
        @if(!failure.lastLines().isEmpty())
          <small>Its last lines</small>
          <pre>${failure.lastLines()}</pre>
        @endif
        @if(!failure.hint().isEmpty())<p class="why"><strong>Hint</strong> ${failure.hint()}</p>@endif
      </article>
    @endfor
    <p>
      @if(page.unexplained() > 0)${NumberFormats.whole(page.unexplained())} more failed, for causes that are not listed here.@endif
      @if(page.job().stream() == null)<code>favor logs ${page.job().id()} TASK</code> prints all of a task's output.@endif
    </p>
  @endif
</section>

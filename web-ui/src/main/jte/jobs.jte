@import org.favorgrid.base.Texts
@import org.favorgrid.web.page.NumberFormats
@import org.favorgrid.web.page.TemplateContext
@import org.favorgrid.web.page.JobsPage
@param TemplateContext frame
@param JobsPage page
!{var query = frame.query();}
@template.parts.layout(frame = frame, section = "Jobs", title = "Jobs", content = @`
  <div id="head" class="head">
    <div><h1>Jobs</h1><p>${NumberFormats.whole(page.own())} of our own, with ${Texts.count(page.tasksWaiting(), "task")} waiting · ${NumberFormats.whole(page.guests())} from other labs</p></div>
    <form id="filter" role="search" data-keep>
      <input type="search" name="q" value="${query.get("q")}" placeholder="Search" aria-label="Search the jobs" autocomplete="off">
      @template.parts.filter(query = query, name = "state", options = JobsPage.STATES)
      <noscript><button>Filter</button></noscript>
    </form>
  </div>
  <section id="jobs" class="card">
    @if(page.known() == 0)
      <p class="empty">No job yet. Put one command on each line of a file, and start it with <code>favor run tasks.txt</code>.</p>
    @elseif(page.jobs().total() == 0)
      <p class="empty">No job matches. <a href="/jobs">Show all</a></p>
    @else
      <table class="jobs">
        <thead>
        <tr>
          @template.parts.column(query = query, name = "name", label = "Job")
          @template.parts.column(query = query, name = "state", label = "State")
          @template.parts.column(query = query, name = "progress", label = "Progress")
          @template.parts.column(query = query, name = "slots", label = "Slots", kind = "num wide")
          @template.parts.column(query = query, name = "left", label = "Time left", kind = "num wide")
        </tr>
        </thead>
        <tbody>@for(var job : page.jobs().rows())@template.parts.jobRow(job = job)@endfor</tbody>
      </table>
      @template.parts.pager(query = query, table = page.jobs())
    @endif
  </section>
`)

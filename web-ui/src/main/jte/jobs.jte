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
    @if(frame.session().isPresent() && !frame.isOperator())
      !{var user = frame.session().get().account();}
      <nav id="whose" class="choice" aria-label="Whose jobs">
        <a href="${query.with("user", user)}" aria-current="${query.get("user").equals(user) ? "true" : null}">Mine</a>
        <a href="${query.with("user", "")}" aria-current="${query.get("user").isEmpty() ? "true" : null}">All</a>
      </nav>
    @endif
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
      @template.parts.jobTable(query = query, jobs = page.jobs().rows())
      @template.parts.pager(query = query, table = page.jobs())
    @endif
  </section>
`)

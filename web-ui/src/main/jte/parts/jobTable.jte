@import java.util.List
@import org.favorgrid.web.page.PageQuery
@import org.favorgrid.web.snapshot.JobRow
@param PageQuery query
@param List<JobRow> jobs
<table class="jobs">
  <thead>
  <tr>
    @template.parts.column(query = query, name = "name", label = "Job")
    @template.parts.column(query = query, name = "user", label = "User", kind = "wide")
    @template.parts.column(query = query, name = "state", label = "State")
    @template.parts.column(query = query, name = "progress", label = "Progress", kind = "amount")
    @template.parts.column(query = query, name = "slots", label = "Slots", kind = "num wide")
    @template.parts.column(query = query, name = "started", label = "Started", kind = "num wide")
    @template.parts.column(query = query, name = "left", label = "Time left", kind = "num wide")
  </tr>
  </thead>
  <tbody>@for(var job : jobs)@template.parts.jobRow(job = job)@endfor</tbody>
</table>

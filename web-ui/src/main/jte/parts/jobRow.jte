@import org.favorgrid.web.page.NumberFormats
@import org.favorgrid.web.snapshot.JobRow
@param JobRow job
<tr id="job-${job.id()}">
  <th scope="row">
    <a href="/jobs/${job.id()}">${job.name()}</a>
    <small>${job.own() ? job.user() : "from lab " + job.lab()}@if(job.millisLeft() != null)<span class="narrow"> · ${NumberFormats.duration(job.millisLeft())} left</span>@endif</small>
  </th>
  <td>@template.parts.state(state = job.state())</td>
  <td class="grow">
    @if(job.own())
      <div class="measure">@template.parts.progress(job = job)<span>${NumberFormats.whole(job.tasks().done())} of ${NumberFormats.whole(job.tasks().total())}</span></div>
    @endif
    <small>${NumberFormats.sentence(job.reason())}</small>
  </td>
  <td class="num wide">${job.isActive() ? NumberFormats.whole(job.slotsHere() + job.slotsBorrowed()) : ""}</td>
  <td class="num wide">${job.millisLeft() == null ? "" : NumberFormats.duration(job.millisLeft())}</td>
</tr>

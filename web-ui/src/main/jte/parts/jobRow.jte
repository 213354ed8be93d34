@import org.favorgrid.web.page.NumberFormats
@import org.favorgrid.web.snapshot.JobRow
@param JobRow job
!{var user = job.own() ? job.user() : "from lab " + job.lab();}
<tr id="${job.address()}">
  <th scope="row">
    <a href="${job.address()}">${job.name()}</a>
    <small>${job.name().endsWith(job.id()) ? "" : job.id()}<span class="narrow"> ${user}@if(job.millisLeft() != null) · ${NumberFormats.duration(job.millisLeft())} left@endif</span></small>
  </th>
  <td class="wide">${user}</td>
  <td>@template.parts.state(state = job.state())</td>
  <td class="grow">
    @if(job.own())
      <div class="measure">@template.parts.progress(job = job)<span>${NumberFormats.whole(job.tasks().done())} of ${NumberFormats.whole(job.tasks().total())}</span></div>
    @endif
    <small>${NumberFormats.sentence(job.reason())}</small>
  </td>
  <td class="num wide">${job.isActive() || job.slotsHere() > 0 ? NumberFormats.whole(job.slotsHere() + job.slotsBorrowed()) : ""}</td>
  <td class="num wide">${NumberFormats.duration(job.millisAgo())} ago</td>
  <td class="num wide">${job.millisLeft() == null ? "" : NumberFormats.duration(job.millisLeft())}</td>
</tr>

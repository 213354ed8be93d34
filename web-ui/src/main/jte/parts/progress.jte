@import org.favorgrid.web.snapshot.JobRow
@param JobRow job
@param String size = ""
!{var tasks = job.tasks();}
<span class="bar ${size}" role="img" aria-label="${tasks.succeeded()} succeeded, ${tasks.failed()} failed, ${tasks.running()} running, ${tasks.waiting()} left">
  <i class="good" style="flex-grow: ${tasks.succeeded()}"></i><i class="bad" style="flex-grow: ${tasks.failed()}"></i><i class="own" style="flex-grow: ${tasks.running()}"></i><i style="flex-grow: ${tasks.waiting()}"></i>
</span>

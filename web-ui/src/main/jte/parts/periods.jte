@import org.favorgrid.web.history.ChartPeriod
@import org.favorgrid.web.page.PageQuery
@param PageQuery query
@param String current
<nav class="choice" aria-label="Period">
  @for(var period : ChartPeriod.values())
    <a href="${query.with("period", period.word())}" aria-current="${period.word().equals(current) ? "true" : null}">${period.word()}</a>
  @endfor
</nav>

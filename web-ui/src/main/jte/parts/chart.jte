@import org.favorgrid.web.page.TimeSeriesChart
@import org.favorgrid.web.page.PageJson
@param TimeSeriesChart chart
@param String label
@if(chart.times().size() < 2)
  <p class="empty plot">This chart fills in while the peer runs.</p>
@else
  <div id="chart-${label.replace(' ', '-')}" class="chart" role="img" aria-label="Chart: ${label}" data-chart="${PageJson.of(chart)}"></div>
@endif

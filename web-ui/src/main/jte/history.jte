@import org.favorgrid.web.page.TemplateContext
@import org.favorgrid.web.page.MetricsPage
@param TemplateContext frame
@param MetricsPage page
@template.parts.layout(frame = frame, section = "Metrics", title = "Metrics", content = @`
  <div id="head" class="head">
    <div><h1>Metrics</h1><p>The last ${page.period()}. Prometheus can read <a href="/metrics">/metrics</a>.</p></div>
    @template.parts.periods(query = frame.query(), current = page.period())
  </div>
  <div id="metrics" class="columns metrics">
    @for(var metric : page.metrics())
      <section class="card">
        <h2>${metric.name()}</h2>
        <p class="figure"><strong>${metric.figure()}</strong> ${metric.note()}</p>
        @template.parts.chart(chart = metric.chart(), label = metric.name())
      </section>
    @endfor
  </div>
`)

@import gg.jte.Content
@import org.favorgrid.web.page.TemplateContext
@param TemplateContext frame
@param String section
@param String title
@param boolean live = true
@param Content content
<!doctype html>
<html lang="en">
<head>
  <meta charset="utf-8">
  <meta name="viewport" content="width=device-width, initial-scale=1">
  <meta name="htmx-config" content='{"allowEval": false, "includeIndicatorStyles": false, "historyEnabled": false, "timeout": 8000}'>
  <title>${title} · ${frame.lab()} · FavorGrid</title>
  <link rel="icon" href="/assets/icon.svg?${frame.assets()}">
  <link rel="stylesheet" href="/assets/pages.css?${frame.assets()}">
  <script src="/assets/pages.js?${frame.assets()}" defer></script>
</head>
<body hx-ext="patch" data-private="${frame.isPrivate()}">
<a class="skip" href="#main">Skip to the content</a>
<div id="lost" class="banner bad" role="alert" hidden>
  <p><strong>The peer does not answer.</strong> This is how things stood at <span id="lost-at"></span>. The page goes on by itself once <code>favor peer</code> runs again.</p>
</div>
@if(frame.notice().isPresent())
  !{var notice = frame.notice().get();}
  <div id="notice" class="banner ${notice.good() ? "good" : "bad"}" role="status">
    <p>${notice.text()}</p>
    <button type="button" data-dismiss>Close</button>
    @if(!notice.command().isEmpty())
      <div class="command"><code>${notice.command()}</code><button type="button" data-copy>Copy</button></div>
    @endif
  </div>
@endif
<div id="live" hx-get="${live ? frame.query().path() : null}" hx-trigger="every 2s, refresh" hx-select="#live" hx-swap="patch">
  <header id="side">
    <a class="brand" href="/">
      <img src="/assets/icon.svg?${frame.assets()}" alt="" width="34" height="34">
      <span><strong>${frame.lab()}</strong><small>FavorGrid</small></span>
    </a>
    <nav aria-label="Pages">
      @template.parts.tab(current = section, name = "Lab", path = "/", icon = "M3 10.5 12 3l9 7.5V21h-6v-6H9v6H3z")
      @template.parts.tab(current = section, name = "Grid", path = "/grid", icon = "M9 6a3 3 0 1 0 6 0 3 3 0 0 0-6 0M2 18a3 3 0 1 0 6 0 3 3 0 0 0-6 0M16 18a3 3 0 1 0 6 0 3 3 0 0 0-6 0M10.5 8.6l-4 6.8M13.5 8.6l4 6.8M8 18h8")
      @template.parts.tab(current = section, name = "Favors", path = "/favors", icon = "M4 8h16l-4-4M20 16H4l4 4")
      @template.parts.tab(current = section, name = "Pools", path = "/pools", icon = "m12 3 9 5-9 5-9-5zM3 12.5l9 5 9-5M3 17l9 5 9-5")
      @template.parts.tab(current = section, name = "Hosts", path = "/hosts", icon = "M3 4h18v12H3zM8 21h8M12 16v5")
      @template.parts.tab(current = section, name = "Jobs", path = "/jobs", icon = "m3 6 2 2 3-4M12 6h9M3 14l2 2 3-4M12 14h9M12 20h9")
      @template.parts.tab(current = section, name = "Users", path = "/users", icon = "M8 7a4 4 0 1 0 8 0 4 4 0 0 0-8 0M4 21a8 6.5 0 0 1 16 0")
      @template.parts.tab(current = section, name = "Usage", path = "/usage", icon = "M3 12a9 9 0 1 0 18 0 9 9 0 0 0-18 0M12 7v5l3 3")
      @template.parts.tab(current = section, name = "Metrics", path = "/history", icon = "M3 3v18h18M7 15l4-5 4 3 5-7")
    </nav>
    <div class="who">
      @if(frame.session().isPresent())
        <span>${frame.isOperator() ? "Operator" : "User"} <strong>${frame.session().get().account()}</strong></span>
        @if(frame.isOperator())<a href="/changes">Changes</a>@endif
        <form method="post" action="/logout">
          <input type="hidden" name="key" value="${frame.formKey()}"><button class="link">Sign out</button>
        </form>
      @else
        <span>You are not signed in.</span>
        <a href="/signin">Sign in</a>
      @endif
    </div>
  </header>
  <main id="main" tabindex="-1">
    ${content}
  </main>
</div>
</body>
</html>

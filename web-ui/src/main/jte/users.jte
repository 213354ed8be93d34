@import org.favorgrid.base.Texts
@import org.favorgrid.web.page.NumberFormats
@import org.favorgrid.web.page.TemplateContext
@import org.favorgrid.web.page.UsersPage
@import org.favorgrid.web.snapshot.UserRow
@param TemplateContext frame
@param UsersPage page
!{var query = frame.query();}
@template.parts.layout(frame = frame, section = "Users", title = "Users", content = @`
  <div id="head" class="head">
    <div><h1>Users</h1><p>${Texts.count(page.users().total(), "user")} used ${NumberFormats.time(page.slotSeconds(), "slot")} in the last ${page.period()}. Shares count when slots are short. <a href="/usage">Usage</a> has the accounts, also of removed users.</p></div>
    @template.parts.periods(query = query, current = page.period())
  </div>
  <section id="users" class="card">
    @if(page.users().total() == 0)
      <p class="empty">No user yet. Invite one with <code>favor peer invite user NAME</code>.</p>
    @else
      <table class="users">
        <thead>
        <tr>
          @template.parts.column(query = query, name = "name", label = "User")
          @template.parts.column(query = query, name = "use", label = "Use", kind = "amount")
          @template.parts.column(query = query, name = "slots", label = "Slots now", kind = "num")
          @template.parts.column(query = query, name = "waiting", label = "Tasks waiting", kind = "num wide")
          @template.parts.column(query = query, name = "share", label = "Share", kind = "num")
          @if(frame.isOperator())<th scope="col" class="wide"><span class="unseen">Actions</span></th>@endif
        </tr>
        </thead>
        <tbody>
        @for(var user : page.users().rows())
          <tr id="user-${user.name().replace(' ', '-')}">
            <th scope="row">${user.name()}<small>${Texts.count(user.jobs(), "job")}${user.homeOnly() ? ", kept at home" : ""}</small></th>
            <td class="grow">
              <div class="measure">@template.parts.meter(part = user.slotSeconds(), whole = page.slotSeconds())<span>${NumberFormats.percent(user.slotSeconds(), page.slotSeconds())}</span></div>
              <small>${NumberFormats.time(user.slotSeconds(), "slot")}</small>
            </td>
            <td class="num">${NumberFormats.whole(user.slotsHere() + user.slotsBorrowed())}<small>${user.slotsBorrowed() == 0 ? "" : NumberFormats.whole(user.slotsBorrowed()) + " borrowed"}</small></td>
            <td class="num wide">${NumberFormats.whole(user.tasksWaiting())}</td>
            <td class="num">${NumberFormats.percent(user.share(), page.shares())}<small>${user.limit() == null ? "" : "at most " + NumberFormats.whole(user.limit())}</small></td>
            @if(frame.isOperator())
              <td class="actions">
                @template.parts.form(frame = frame, action = "share", name = user.name(), shown = UserRow.allowance(user.share(), user.limit()), content = @`
                  <label>Weight <input name="share" type="number" step="any" min="0" value="${("" + user.share()).replaceFirst("[.]0$", "")}" aria-label="Weight of ${user.name()}" required></label>
                  <label>Limit <input name="limit" type="number" min="0" value="${user.limit()}" placeholder="none" aria-label="Limit of slots for ${user.name()}"></label>
                  <button>Save</button>
                `)
                @template.parts.form(frame = frame, action = "remove", name = user.name(), kind = "user", confirm = "Remove " + user.name() + ", and end their jobs?", content = @`<button class="danger">Remove</button>`)
              </td>
            @endif
          </tr>
        @endfor
        </tbody>
      </table>
      @template.parts.pager(query = query, table = page.users())
    @endif
  </section>
`)

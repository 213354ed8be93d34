@import org.favorgrid.base.Texts
@import org.favorgrid.web.page.NumberFormats
@import org.favorgrid.web.page.TemplateContext
@import org.favorgrid.web.page.GridPage
@import org.favorgrid.web.page.GridDiagram
@param TemplateContext frame
@param GridPage page
@template.parts.layout(frame = frame, section = "Grid", title = "Grid", content = @`
  <div id="head" class="head">
    <div>
      <h1>Grid</h1>
      <p>${page.labsOnline()} of ${Texts.count(page.labs().total(), "lab")} up · ${NumberFormats.whole(page.slotsBusy())} of ${Texts.count(page.slots(), "slot")} at work${page.homeOnly() ? " · All our jobs are kept at home" : ""}</p>
    </div>
  </div>
  <section id="picture" class="card">
    <div class="title">
      <h2>Who lends to whom</h2>
      <ul class="key">
        <li><i class="dot lent"></i>We lend</li>
        <li><i class="dot borrowed"></i>We borrow</li>
        <li><i class="dot out"></i>Between others</li>
        <li><i class="dot own"></i>Slots at work</li>
      </ul>
    </div>
    !{var nodes = page.diagram().nodes();}
    <svg class="picture ${page.diagram().crowded() ? "crowded" : ""}" viewBox="0 ${nodes.size() < 3 ? 120 : 0} ${GridDiagram.WIDTH} ${nodes.size() < 3 ? 210 : GridDiagram.HEIGHT}" role="img" aria-label="The labs and their loans, as in the table below">
      <g>
        @for(var arrow : page.diagram().arrows())
          <g class="arrow ${arrow.kind()}">
            <title>${arrow.loan().lender()} lends ${Texts.count(arrow.loan().slots(), "slot")} to ${arrow.loan().borrower()}</title>
            <path d="${arrow.path()}" stroke-width="${arrow.width()}"/>
            <polygon points="${arrow.head()}"/>
            @if(arrow.label().isPresent())
              <g transform="translate(${arrow.label().get().pair()})"><rect x="-22" y="-13" width="44" height="26" rx="13"/><text>${NumberFormats.compact(arrow.loan().slots())}</text></g>
            @endif
          </g>
        @endfor
      </g>
      @for(var node : nodes)
        !{var lab = node.lab();}
        <g class="node ${lab.online() ? "" : "down"} ${lab.self() ? "self" : ""}" transform="translate(${node.at().pair()})">
          <title>${lab.name()}: ${lab.online() ? lab.slotsBusy() + " of " + Texts.count(lab.slots(), "slot") + " at work" : "offline"}</title>
          <circle r="${node.radius()}"/>
          <circle class="busy" r="${node.radius()}" pathLength="100" transform="rotate(-90)" stroke-dasharray="${100L * lab.slotsBusy() / Math.max(1, lab.slots())} 100"/>
          <text class="size" y="-5">${lab.online() ? NumberFormats.compact(lab.slots()) : "–"}</text>
          <text class="unit" y="14">${lab.online() ? (lab.slots() == 1 ? "slot" : "slots") : "offline"}</text>
          <text class="name" transform="${node.nameAt()}" text-anchor="${node.anchor()}">${Texts.brief(lab.name(), page.diagram().crowded() ? 13 : 18)}</text>
        </g>
      @endfor
    </svg>
    @if(page.labs().total() == 1)
      <p class="empty">This lab is alone so far. Invite another with <code>favor peer invite lab NAME</code>, and each can use the other's idle hosts.</p>
    @endif
  </section>
  <section id="labs" class="card">
    <table>
      <thead>
      <tr>
        @template.parts.column(query = frame.query(), name = "name", label = "Lab")
        @template.parts.column(query = frame.query(), name = "state", label = "State")
        @template.parts.column(query = frame.query(), name = "allowed", label = "We allow")
        @template.parts.column(query = frame.query(), name = "hosts", label = "Hosts", kind = "num wide")
        @template.parts.column(query = frame.query(), name = "slots", label = "Slots at work", kind = "amount wide")
        @template.parts.column(query = frame.query(), name = "lends", label = "Lends", kind = "amount")
        @template.parts.column(query = frame.query(), name = "borrows", label = "Borrows", kind = "num")
        @if(frame.isOperator())<th scope="col"><span class="unseen">Actions</span></th>@endif
      </tr>
      </thead>
      <tbody>
      @for(var lab : page.labs().rows())
        <tr id="lab-${lab.id()}">
          <th scope="row">${lab.name()}<small>${lab.self() ? "this lab" : lab.problem().isEmpty() ? "id " + lab.id().substring(0, 8) : lab.problem()}</small></th>
          <td>@template.parts.state(state = lab.online() ? "up" : "offline")<small>${lab.reached().isEmpty() ? "" : "reached " + lab.reached()}</small></td>
          <td>${lab.self() ? "–" : lab.weLend() ? (lab.accepted() ? "lending and sending" : "lending") : lab.accepted() ? "sending" : "nothing"}<small>${lab.acceptance().note()}</small></td>
          <td class="num wide">${NumberFormats.whole(lab.workers())}</td>
          <td class="wide"><div class="measure">@template.parts.meter(part = lab.slotsBusy(), whole = lab.slots())<span>${NumberFormats.whole(lab.slotsBusy())} of ${NumberFormats.whole(lab.slots())}</span></div></td>
          <td>${lab.lends() == 0 ? "–" : page.loansOf(lab)}</td>
          <td class="num">${NumberFormats.whole(lab.borrows())}<small>${lab.wantsSlots() && lab.online() ? "wants more" : ""}</small></td>
          @if(frame.isOperator())
            <td class="actions">
              !{var which = lab.name() + " (id " + lab.id() + ")";}
              @if(!lab.accepted() || !lab.weLend())
                @template.parts.form(frame = frame, action = "accept", name = lab.id(), confirm = "Lab " + which + " will be able to run its jobs here, and to read the data of ours that go there. Accept it?", content = @`<button>Accept</button>`)
              @endif
              @if(!lab.accepted() && !lab.weLend())
                @template.parts.form(frame = frame, action = "lend", name = lab.id(), confirm = "Lab " + which + " will be able to run its jobs here. Lend to it?", content = @`<button>Lend only</button>`)
              @endif
              @if(!lab.self() && (lab.accepted() || lab.weLend() || lab.acceptance().awaitsOurs()))
                @template.parts.form(frame = frame, action = "refuse", name = lab.id(), confirm = "Neither lend to lab " + which + " nor send it jobs? The tasks that run for each other are killed.", content = @`<button>Refuse</button>`)
              @endif
              @if(!lab.self())
                @template.parts.form(frame = frame, action = "remove", name = lab.name(), kind = "lab", confirm = "Shut out lab " + lab.name() + ", and the labs that joined through it?", content = @`<button class="danger">Remove</button>`)
              @endif
            </td>
          @endif
        </tr>
      @endfor
      </tbody>
    </table>
    @template.parts.pager(query = frame.query(), table = page.labs())
  </section>
`)

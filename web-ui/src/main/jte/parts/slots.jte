@import org.favorgrid.peer.view.SlotCounts
@param SlotCounts slots
@param String size = ""
<span class="bar ${size}" role="img" aria-label="${slots.own()} own, ${slots.lent()} lent, ${slots.owner()} with their owner, ${slots.out()} out of use, ${slots.idle()} idle">
  <i class="own" style="flex-grow: ${slots.own()}"></i><i class="lent" style="flex-grow: ${slots.lent()}"></i><i class="owner" style="flex-grow: ${slots.owner()}"></i><i class="out" style="flex-grow: ${slots.out()}"></i><i style="flex-grow: ${slots.idle()}"></i>
</span>

@import gg.jte.Content
@import org.favorgrid.web.page.TemplateContext
@param TemplateContext frame
@param String action
@param String name = ""
@param String kind = ""
@param String owner = ""
@param String shown = ""
@param String back = null
@param String confirm = null
@param Content content
<form id="${action}-${name}" method="post" action="/do/${action}" autocomplete="off" data-confirm="${confirm}">
  <input type="hidden" name="key" value="${frame.formKey()}">
  <input type="hidden" name="back" value="${back == null ? frame.query().same() : back}">
  @if(!name.isEmpty())<input type="hidden" name="name" value="${name}">@endif
  @if(!kind.isEmpty())<input type="hidden" name="kind" value="${kind}">@endif
  @if(!owner.isEmpty())<input type="hidden" name="owner" value="${owner}">@endif
  <input type="hidden" name="shown" value="${shown}">
  ${content}
</form>

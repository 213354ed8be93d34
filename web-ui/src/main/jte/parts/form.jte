@import gg.jte.Content
@import org.favorgrid.web.page.TemplateContext
@param TemplateContext frame
@param String action
@param String name = ""
@param String kind = ""
@param String back = null
@param String confirm = null
@param Content content
<form id="${action}-${name}" method="post" action="/do/${action}" data-keep data-confirm="${confirm}">
  <input type="hidden" name="key" value="${frame.formKey()}">
  <input type="hidden" name="back" value="${back == null ? frame.query().path() : back}">
  @if(!name.isEmpty())<input type="hidden" name="name" value="${name}">@endif
  @if(!kind.isEmpty())<input type="hidden" name="kind" value="${kind}">@endif
  ${content}
</form>

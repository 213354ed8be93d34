@import java.util.List
@import org.favorgrid.web.page.PageQuery
@param PageQuery query
@param String name
@param List<String> options
<select name="${name}" aria-label="${name}">
  <option value="">Any ${name}</option>
  @for(var option : options)
    <option selected="${option.equals(query.get(name))}">${option}</option>
  @endfor
</select>

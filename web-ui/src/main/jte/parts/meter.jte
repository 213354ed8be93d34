@import org.favorgrid.web.page.NumberFormats
@param double part
@param double whole
@param String colour = "own"
<span class="bar" aria-hidden="true"><i class="${colour}" style="width: ${NumberFormats.width(part, whole)}"></i></span>

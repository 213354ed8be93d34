@import org.favorgrid.web.page.NumberFormats
@import org.favorgrid.web.page.PaginatedRows
@import org.favorgrid.web.page.PageQuery
@param PageQuery query
@param PaginatedRows<?> table
@if(table.pages() > 1)
  <nav id="pager" class="pager" aria-label="Pages of the table">
    <span>Page ${table.page()} of ${table.pages()}, with ${NumberFormats.whole(table.total())} rows in all</span>
    <a class="button" rel="prev" href="${table.page() > 1 ? query.with("page", "" + (table.page() - 1)) : null}">Previous</a>
    <a class="button" rel="next" href="${table.page() < table.pages() ? query.with("page", "" + (table.page() + 1)) : null}">Next</a>
  </nav>
@endif

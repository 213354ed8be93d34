@import org.favorgrid.web.page.NumberFormats
@import org.favorgrid.web.page.TablePage
@import org.favorgrid.web.page.PageQuery
@param PageQuery query
@param TablePage<?> listing
@if(listing.pages() > 1)
  <nav id="pager" class="pager" aria-label="Pages of the table">
    <span>Page ${listing.page()} of ${listing.pages()}, with ${NumberFormats.whole(listing.total())} rows in all</span>
    <a class="button" rel="prev" href="${listing.page() > 1 ? query.with("page", "" + (listing.page() - 1)) : null}">Previous</a>
    <a class="button" rel="next" href="${listing.page() < listing.pages() ? query.with("page", "" + (listing.page() + 1)) : null}">Next</a>
  </nav>
@endif

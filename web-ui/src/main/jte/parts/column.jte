@import org.favorgrid.web.page.PageQuery
@param PageQuery query
@param String name
@param String label
@param String kind = ""
!{var sort = query.get("sort");}
!{var largestFirst = kind.contains("num") || kind.contains("amount");}
!{var first = largestFirst ? "-" + name : name;}
!{var second = largestFirst ? name : "-" + name;}
<th scope="col" class="${kind}" aria-sort="${sort.equals(name) ? "ascending" : sort.equals("-" + name) ? "descending" : null}"><a href="${query.with("sort", sort.equals(first) ? second : first)}">${label}</a></th>

// Keeps a page up to date in place, and says so when it cannot.
(() => {
  const lost = document.getElementById('lost');
  let heard = new Date();

  // The secret of a job's link. The tab keeps it for this one page, and sends it only where nobody can overhear it.
  const inLink = /^#([0-9a-f]+)$/.exec(location.hash)?.[1];
  if (inLink) sessionStorage.setItem(location.pathname, inLink);
  const secret = 'private' in document.body.dataset && sessionStorage.getItem(location.pathname);

  // Changes only what differs, so that focus, selection and half-filled forms outlast a refresh.
  function patch(shown, fresh) {
    if (shown.nodeType !== Node.ELEMENT_NODE) {
      if (shown.nodeValue !== fresh.nodeValue) shown.nodeValue = fresh.nodeValue;
      return;
    }
    if (shown.hasAttribute('data-keep')) return;
    for (const name of shown.getAttributeNames()) {
      if (!fresh.hasAttribute(name)) shown.removeAttribute(name);
    }
    for (const {name, value} of fresh.attributes) {
      if (shown.getAttribute(name) !== value) shown.setAttribute(name, value);
    }
    if (shown.hasAttribute('data-chart')) return;
    let next = shown.firstChild;
    for (const child of [...fresh.childNodes]) {
      let match = next;
      while (child.id && match && match.id !== child.id) match = match.nextSibling;
      if (!match || match.nodeName !== child.nodeName || match.id !== child.id) {
        shown.insertBefore(child, next);
        continue;
      }
      while (next !== match) next = drop(next);
      next = match.nextSibling;
      patch(match, child);
    }
    while (next) next = drop(next);
  }

  function drop(node) {
    const after = node.nextSibling;
    node.remove();
    return after;
  }

  htmx.defineExtension('patch', {
    handleSwap(style, target, fragment) {
      patch(target, fragment.querySelector('#live'));
      favorCharts.draw();
      return [];
    },
  });

  const refresh = () => htmx.trigger('#live', 'refresh');

  document.addEventListener('htmx:configRequest', event => {
    event.detail.path = location.pathname + location.search;
    if (secret) event.detail.headers.Authorization = 'Bearer ' + secret;
    if (document.hidden) event.preventDefault();
  });
  document.addEventListener('visibilitychange', refresh);
  addEventListener('load', () => secret && refresh());
  addEventListener('hashchange', () => /^#[0-9a-f]+$/.test(location.hash) && location.reload());

  // A job or host that is gone, or a session that has ended, has a page that says so.
  document.addEventListener('htmx:beforeSwap', event => {
    if ([403, 404].includes(event.detail.xhr.status)) event.detail.shouldSwap = true;
  });

  document.addEventListener('htmx:afterRequest', event => {
    const status = event.detail.xhr.status;
    lost.hidden = status >= 200 && status < 500;
    if (lost.hidden) heard = new Date();
    document.getElementById('lost-at').textContent = heard.toLocaleTimeString();
  });

  function filter(form) {
    const query = new URLSearchParams(location.search);
    query.delete('page');
    for (const [name, value] of new FormData(form)) value ? query.set(name, value) : query.delete(name);
    history.replaceState(null, '', '?' + query);
    refresh();
  }

  // A form follows the lab until someone types in it or sends it. From then on it keeps its token, and what it showed.
  document.addEventListener('input', event => {
    event.target.form?.toggleAttribute('data-keep', true);
    if (event.target.form?.matches('#filter')) filter(event.target.form);
  });

  document.addEventListener('submit', event => {
    const form = event.target;
    if (form.matches('#filter') || (form.dataset.confirm && !confirm(form.dataset.confirm))) event.preventDefault();
    else form.toggleAttribute('data-keep', true);
  });

  document.addEventListener('click', ({target}) => {
    if (target.matches('[data-dismiss]')) target.parentElement.remove();
    if (target.matches('[data-copy]')) {
      navigator.clipboard.writeText(target.previousElementSibling.textContent).then(() => target.textContent = 'Copied');
    }
  });
})();

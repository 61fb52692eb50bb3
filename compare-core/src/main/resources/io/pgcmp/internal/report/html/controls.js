// Filters, and lists that are too long to show at once.

// A list that shows its items a batch at a time, so that the page stays quick however long it is.
function paged(items, batch, noun, view, first = batch) {
  const list = el("div", "");
  const more = el("button", "more");
  const show = (count) => {
    const shown = list.childElementCount;
    list.append(...items.slice(shown, shown + count).map((item, i) => view(item, shown + i)));
    more.textContent = `Show more (${plural(items.length - list.childElementCount, noun)} left)`;
    more.hidden = list.childElementCount === items.length;
  };
  more.onclick = () => show(batch);
  show(first);
  return [list, more];
}

// Each option is a value, its count and, if that is not the value, its label. Those that count nothing are left out.
function choice(id, everything, options) {
  const offered = options
    .filter(([, count]) => count > 0)
    .map(([value, count, label = spaced(value)]) => new Option(`${label} (${number(count)})`, value));
  const select = el("select", "", new Option(everything, ""), offered);
  return set(select, { id, ariaLabel: everything, hidden: !offered.length });
}

function searchBox(id, hint) {
  return set(el("input", ""), { id, type: "search", placeholder: hint, ariaLabel: hint });
}

// The controls, and below them what `view` makes of their values, anew whenever one changes.
function filtered(controls, view) {
  const found = el("div", "card list");
  const filter = el("div", "filter", controls);
  filter.oninput = () => found.replaceChildren(...view(...controls.map((control) => control.value)));
  filter.oninput();
  return [filter, found];
}

// Text that is an item's whole name picks that item alone, though it may be part of other names.
function named(items, text, nameOf) {
  const same = items.filter((item) => nameOf(item) === text.trim());
  return same.length ? same : null;
}

// A table's differing rows, side by side.

const KINDS = ["changed", "missing", "extra", "unsettled"];
const MAX_CELLS = 8;

const kindOf = (row) => (row.settled ? row.kind : "unsettled");

function cell(name, value, other, marked) {
  const view = el(marked ? "mark" : "span", "value", valueView(value, marked ? other : undefined));
  // Both sides get the same width, so that their cells line up.
  const length = Math.max(...[value, other].map((each) => textOf(each)?.length ?? 0));
  return el(
    "div",
    `cell ${length > 26 ? "longer" : length > 9 ? "long" : ""}`,
    el("span", "name", visible(name)),
    view,
  );
}

// The columns to show at first: those that differ, and others while there is room.
function firstColumns(table, row) {
  let room = MAX_CELLS - row.columns.length;
  return [...table.columns.keys()].filter((i) => row.columns.includes(table.columns[i]) || room-- > 0);
}

function sideView(table, row, side, shown) {
  const [values, others] = side === 1 ? [row.row1, row.row2] : [row.row2, row.row1];
  if (row.kind === (side === 1 ? "extra" : "missing")) return el("div", "side absent", "no row");
  const differs = (i) => row.columns.includes(table.columns[i]);
  if (!values) {
    const names = row.columns.map((name) => el("mark", "value", visible(name)));
    return el("div", "side hidden-values", names.length ? names : "a row");
  }
  const cells = shown.map((i) => cell(table.columns[i], values[i], others?.[i], differs(i)));
  return el("div", `side side${side}`, cells.length ? cells : el("span", "name", "a row"));
}

function rowView(table, row, shown = firstColumns(table, row)) {
  const key = row.key.map((value, i) => [i > 0 && el("span", "name", ", "), valueView(value)]);
  const left = row.row1 || row.row2 ? table.columns.length - shown.length : 0;
  const all = left > 0 && el("button", "link", `${plural(left, "more column")}`);
  const head = el("div", "key", el("code", "", key), el("span", `tag ${kindOf(row)}`, kindOf(row)), all);
  const view = el("div", "row", head, sideView(table, row, 1, shown), sideView(table, row, 2, shown));
  if (all) all.onclick = () => view.replaceWith(rowView(table, row, [...table.columns.keys()]));
  return view;
}

function rowsView(table, rows) {
  const [held, all] = [table.sample.rows.length, size(table)];
  if (!held) return null;
  const caption = [
    held < all
      ? `A sample of ${number(held)} of the ${plural(all, "row")}, evenly spaced within each kind. ` +
        "The filter searches only the sample; the diff file has them all."
      : `${capital(every(all, "row"))}.`,
    rows.length < held && ` Passing the filter: ${number(rows.length)}.`,
  ];
  const key = table.key.length ? visible(table.key.join(", ")) : "no key";
  const head = el("div", "row head", el("div", "key", key), el("div", "", "Side 1"), el("div", "", "Side 2"));
  return el(
    "div",
    "rows",
    head,
    paged(rows, 25, "row", (row) => rowView(table, row)),
    el("p", "basis", caption),
  );
}

function rowMatches(row, words) {
  row.words ??= [row.key, row.columns, row.row1 ?? [], row.row2 ?? []]
    .flat()
    .map((value) => textOf(value) ?? "NULL")
    .join("\n")
    .toLowerCase();
  return row.words.includes(words);
}

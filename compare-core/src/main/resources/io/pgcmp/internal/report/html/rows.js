// A table's differing rows, side by side.

const MAX_CELLS = 6;
const MAX_CELLS_OF_A_CHANGE = 3;
const MAX_SHORT_LENGTH = 26;
const ROWS_AT_ONCE = 25;

const kindOf = (row) => (row.settled ? row.kind : "unsettled");

function cell(name, value, other, differs) {
  const view = valueView(value, other);
  // Both sides get the same width, so that their cells line up.
  const length = Math.max(...[value, other].map((each) => (each?.paths ? Infinity : textOf(each).length)));
  return el(
    "div",
    `cell ${length > MAX_SHORT_LENGTH ? "longer" : length > 9 ? "long" : ""} ${differs ? "differs" : ""}`,
    [
      el("span", "name", visible(name)),
      el("span", "value", differs && !Array.isArray(value) && !value?.paths ? el("mark", "", view) : view),
    ],
  );
}

const heldColumns = (row) => Object.keys(row.row1 ?? row.row2 ?? {}).map(Number);

// The columns to show at first. Beside those that differ, a few short ones help to recognise the row.
function firstColumns(table, row) {
  if (row.kind !== "changed") return heldColumns(row).slice(0, MAX_CELLS);
  let room = MAX_CELLS_OF_A_CHANGE - row.columns.length;
  const isShort = (i) => textOf(row.row1[i]).length <= MAX_SHORT_LENGTH;
  return heldColumns(row).filter((i) => row.columns.includes(table.columns[i]) || (isShort(i) && room-- > 0));
}

function sideView(table, row, side, shown) {
  const [values, others] = side === 1 ? [row.row1, row.row2] : [row.row2, row.row1];
  if (row.kind === (side === 1 ? "extra" : "missing")) return el("div", "side absent", "no row");
  const differs = (i) => row.columns.includes(table.columns[i]);
  const transaction = transactionView(row[`transaction${side}`]);
  if (!values) {
    const names = row.columns.map((name) => el("mark", "value", visible(name)));
    return el("div", "side hidden-values", names.length ? names : "a row", transaction);
  }
  const cells = shown.map((i) => cell(table.columns[i], values[i], others?.[i], differs(i)));
  return el("div", `side side${side}`, cells, transaction);
}

function rowView(table, row, shown = firstColumns(table, row)) {
  const key = row.key.map((value) => valueView(value));
  const left = heldColumns(row).length - shown.length;
  const all = left > 0 && el("button", "link", `${plural(left, "more column")}`);
  const head = el("div", "key", [
    el("code", "", separated(key, ", ")),
    tag(kindOf(row), row.settled ? row.kind : `unsettled, ${row.kind}`),
    row.change && tag(row.change, row.change),
    row.cause && tag("cause", CAUSES[row.cause]),
    all,
  ]);
  const view = el("div", "row", head, sideView(table, row, 1, shown), sideView(table, row, 2, shown));
  if (all) all.onclick = () => view.replaceWith(rowView(table, row, heldColumns(row)));
  return view;
}

// Where the rows do not all fit, the first that shows each column, kind and so on comes before the rest.
function examplesFirst(rows) {
  if (rows.length <= ROWS_AT_ONCE) return rows;
  const seen = new Set();
  const isFirst = (row) => {
    const before = seen.size;
    for (const trait of [kindOf(row), row.change, causeOf(row), ...row.columns.map((name) => `.${name}`)])
      seen.add(trait);
    return seen.size > before;
  };
  return [...new Set([...rows.filter(isFirst), ...rows])];
}

function rowsView(table, rows) {
  const [held, all] = [table.sample.rows.length, size(table)];
  if (!rows.length) return null;
  const caption = [
    held < all
      ? `A sample of ${number(held)} of the ${plural(all, "row")}, with examples of each differing column and each cause. ` +
        "The filter searches only the sample; the diff file has them all."
      : `${capital(every(all, "row"))}.`,
    rows.length < held && ` Passing the filter: ${number(rows.length)}.`,
  ];
  const key = table.key.length ? visible(table.key.join(", ")) : "no key";
  return el("div", "rows", [
    el("div", "row head", el("div", "key", key), el("div", "", "Side 1"), el("div", "", "Side 2")),
    paged(examplesFirst(rows), ROWS_AT_ONCE, "row", (row) => rowView(table, row)),
    el("p", "basis", caption),
  ]);
}

// The differences that an audit knew of, and that this run did not find.
function earlierView(changes, listed) {
  if (!listed.length) return null;
  const all = sum(["gone", "unchecked", "deselected"], (change) => changes.counts[change] ?? 0);
  const item = ({ change, kind, key }) =>
    el("div", "former", tag(change, change), el("code", "", valueView(key)), el("span", "name", `was ${kind}`));
  return el("div", "earlier", [
    el("h3", "", "Known from earlier runs, and not found in this one"),
    paged(listed, 100, "difference", item, 12),
    changes.earlier.length < all &&
      el("p", "basis", `${number(changes.earlier.length)} of ${number(all)}; changes.jsonl has them all.`),
  ]);
}

function rowMatches(row, words) {
  row.words ??= [...row.key, ...row.columns, ...Object.values(row.row1 ?? {}), ...Object.values(row.row2 ?? {})]
    .map(textOf)
    .join("\n")
    .toLowerCase();
  return row.words.includes(words);
}

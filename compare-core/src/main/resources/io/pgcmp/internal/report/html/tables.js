// The tables, one line each with the worst first, and their filter.

// So many tables that need no attention follow those that do, before the list breaks off.
const FIRST_MATCHES = 5;

const needsAttention = (table) => table.status !== "match";

function tableBody({ table, rows, earlier }) {
  const shown = el("div", "", rowsView(table, rows));
  const pick = (column) =>
    shown.replaceChildren(
      rowsView(
        table,
        rows.filter((row) => !column || row.columns.includes(column)),
      ) ?? "",
    );
  const charts = [columnChart(table, pick), keyChart(table)].filter(Boolean);
  const facts = table.method && [
    `${number(table.rows1)} rows on side 1, ${number(table.rows2)} on side 2`,
    table.table2 && ["side 2's ", code(table.table2)],
    table.method,
    duration(table.seconds),
  ];
  return el("div", "body", [
    facts && el("p", "facts", separated(facts.filter(Boolean), " · ")),
    remarks("Error", "error", table.error ? [table.error] : []),
    table.findings.length > 0 && el("div", "", findingList(table.findings)),
    charts.length > 0 && el("div", "charts", charts),
    rows.length > 0 && shown,
    earlierView(table.changes, earlier),
    remarks("Note", "", table.notes),
  ]);
}

// What is wrong with a table, in a few words.
function gist(table) {
  const problem = table.error ?? table.findings.find((finding) => finding.severity !== "warning")?.detail;
  const columns = differingColumns(table).map(({ name }) => name);
  return visible(problem?.split("\n")[0] ?? (columns.length ? `in ${firstFew(columns)}` : ""));
}

function tableView(passed, open, summary) {
  const { table } = passed;
  const findings = Object.fromEntries(SEVERITIES.map(countBy(table.findings, "severity")));
  const tags = [
    countTags(KINDS, table),
    countTags(["schema", "undecided", "warning"], { ...findings, schema: findings.blocker }),
    coverageTags(table, summary),
    causeTags(table.causes),
    countTags(CHANGES, table.changes?.counts),
    table.method && el("span", "total", plural(table.rows1, "row")),
  ];
  const line = [dot(table.status), code(table.table), el("span", "gist", gist(table)), el("span", "tags", tags)];
  const view = el("details", "table", el("summary", "", line));
  // Built when first opened.
  view.ontoggle = () => view.open && view.childElementCount === 1 && view.append(tableBody(passed));
  view.open = open;
  view.ontoggle();
  return view;
}

// The tables that pass the filter, each with those of its differences that do.
function passing(tables, text, status, kind, cause, change) {
  const words = text.trim().toLowerCase();
  return (named(tables, text, (table) => table.table) ?? tables).flatMap((table) => {
    if ((status && table.status !== status) || (kind && !table[kind])) return [];
    if ((cause && !table.causes[cause]) || (change && !table.changes?.counts[change])) return [];
    const isNamed = table.table.toLowerCase().includes(words);
    const rows = table.sample.rows.filter(
      (row) =>
        (!cause || (row.settled && causeOf(row) === cause)) &&
        (!kind || kindOf(row) === kind) &&
        (!change || row.change === change) &&
        (isNamed || rowMatches(row, words)),
    );
    const earlier = (table.changes?.earlier ?? []).filter(
      (each) =>
        !cause &&
        (!kind || each.kind === kind) &&
        (!change || each.change === change) &&
        (isNamed || textOf(each.key).toLowerCase().includes(words)),
    );
    return isNamed || rows.length || earlier.length ? [{ table, rows, earlier }] : [];
  });
}

function tablesView({ summary, tables }) {
  if (!tables.length) return null;
  const causes = Object.entries(causeCounts(summary)).map(([cause, count]) => [cause, count, CAUSES[cause]]);
  const controls = [
    searchBox("search", "Filter by table, key, column or value"),
    choice("status", `All tables (${number(summary.tables.length)})`, STATUSES.map(countBy(tables, "status"))),
    choice(
      "kind",
      "All rows",
      KINDS.map((name) => [name, summary[name]]),
    ),
    choice("cause", "All causes", summary.causes?.some((each) => each.cause) ? causes : []),
    choice(
      "change",
      "New and old",
      CHANGES.map((name) => [name, sum(tables, (table) => table.changes?.counts[name] ?? 0)]),
    ),
  ];
  const sampled = tables.some((table) => table.sample.rows.length < size(table));
  const list = filtered(controls, (...values) => {
    const passed = passing(tables, ...values);
    if (!passed.length)
      return [el("p", "nothing", `Nothing ${sampled ? "in this page's sample " : ""}passes the filter.`)];
    // An open table would push the others off the screen, so one opens by itself only if it is alone.
    const notable = passed.filter(({ table }) => needsAttention(table) || table.changes);
    const open = passed.length === 1 ? passed[0] : notable.length === 1 && notable[0];
    const first = Math.min(notable.length, 200) + FIRST_MATCHES;
    return paged(passed, 200, "table", (each) => tableView(each, each === open, summary), first);
  });
  return section("tables", "Tables", list);
}

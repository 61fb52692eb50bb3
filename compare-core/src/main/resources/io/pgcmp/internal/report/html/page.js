// The verdict, the tables and their filter, and the servers.

const MAX_OPEN = 3;

const data = shownRun?.data ?? document;
const [summary, details] = ["summary", "details"].map((id) => JSON.parse(data.getElementById(id).textContent));
const findingsByTable = groupFindings(summary);
const tables = summary.tables
  .map((table, i) => ({ ...table, findings: findingsByTable.get(table.table) ?? [], sample: details.samples[i] }))
  .sort(worstFirst);
const catalogFindings = findingsByTable.get(null) ?? [];
const having = (status) => tables.filter((table) => table.status === status).length;

function sentence() {
  if (summary.error) return lines(summary.error);
  const unlisted = catalogFindings.filter((finding) => !isListedAsRows(finding)).length;
  if (!tables.length && !unlisted) return "No table was compared.";
  if (summary.status === "match")
    return `${plural(summary.rows1, "row")} in ${plural(tables.length, "table")}, the same on both sides.`;
  const differing = tables.filter((table) => confirmed(table) > 0).length;
  const reshaped = tables.filter((table) => table.schema.length > 0).length;
  const all = plural(tables.length, "table");
  return [
    having("error") > 0 && `${number(having("error"))} of ${all} could not be compared. `,
    differing > 0 && `${plural(confirmed(summary), "differing row")} in ${number(differing)} of ${all}. `,
    reshaped > 0 && `Schema differences in ${plural(reshaped, "table")}. `,
    unlisted > 0 && `${plural(unlisted, "finding")} outside the tables. `,
    summary.unsettled > 0 && `${plural(summary.unsettled, "row")} did not settle in time.`,
  ];
}

function verdict() {
  const facts = [moment(summary.started), `took ${duration(summary.seconds)}`];
  if (summary.shard && summary.shard !== "0/1") facts.push(`shard ${summary.shard} only`);
  if (details.keysOnly) facts.push("values left out");
  const tile = (count, label, classes = "") =>
    el("div", `tile ${count ? classes : ""}`, el("b", "", number(count)), label);
  const tiles = [
    tile(summary.rows1, "rows on side 1"),
    tile(summary.rows2, "rows on side 2"),
    KINDS.map((kind) => tile(summary[kind], kind, kind)),
  ];
  return el(
    "div",
    "",
    el("p", "sentence", sentence()),
    el("p", "facts", facts.join(" · ")),
    !summary.error && el("div", "tiles", tiles),
  );
}

function historyView() {
  if (!details.past.length && !summary.change) return null;
  const counts = Object.entries(summary.change ?? {})
    .filter(([name, count]) => count || ["new", "persisting", "gone"].includes(name))
    .map(([name, count]) => el("div", "tile", el("b", "", number(count)), name));
  const change =
    summary.change && el("div", "change", el("h3", "", "Since the previous run"), el("div", "tiles", counts));
  return el("section", "card history", details.past.length > 0 && trendChart([...details.past, summary]), change);
}

function tableBody(table, rows) {
  const charts = [columnChart(table), keyChart(table)].filter(Boolean);
  const facts = `${number(table.rows1)} rows on side 1, ${number(table.rows2)} on side 2 · ${table.method} · ${duration(table.seconds)}`;
  return el("div", "body", [
    table.method && el("p", "facts", facts),
    remarks("Error", "error", table.error ? [table.error] : []),
    table.findings.map((finding) => findingView(finding, table.table)),
    remarks("Note", "", table.notes),
    charts.length > 0 && el("div", "charts", charts),
    rowsView(table, rows),
  ]);
}

function tableView({ table, rows }, open) {
  const tags = kindTags(table);
  for (const severity of new Set(table.findings.map((finding) => finding.severity)))
    tags.push(el("span", `tag ${SEVERITIES[severity].tone}`, SEVERITIES[severity].label));
  const state = el("span", `dot ${table.status}`, table.status);
  const total = table.method && el("span", "total", plural(table.rows1, "row"));
  const view = el(
    "details",
    "table",
    el("summary", "", state, el("code", "", visible(table.table)), el("span", "tags", tags, total)),
  );
  // Built when first opened.
  view.ontoggle = () => view.open && view.childElementCount === 1 && view.append(tableBody(table, rows));
  view.open = open;
  view.ontoggle();
  return view;
}

// The tables that pass the filter, each with its rows that do.
function passing(words, status, kind) {
  return tables.flatMap((table) => {
    if ((status && table.status !== status) || (kind && !table[kind])) return [];
    const named = table.table.toLowerCase().includes(words);
    const rows = table.sample.rows.filter(
      (row) => (!kind || kindOf(row) === kind) && (named || rowMatches(row, words)),
    );
    return named || rows.length ? [{ table, rows }] : [];
  });
}

function choice(id, everything, options) {
  const select = el(
    "select",
    "",
    new Option(everything, ""),
    options.map(([value, count]) => new Option(`${value} (${number(count)})`, value)),
  );
  return set(select, { id, ariaLabel: id });
}

function tablesView() {
  if (!tables.length) return null;
  const hint = "Filter by table, key, column or value";
  const search = set(el("input", ""), { id: "search", type: "search", placeholder: hint, ariaLabel: hint });
  const status = choice(
    "status",
    `All tables (${number(tables.length)})`,
    STATUSES.filter(having).map((name) => [name, having(name)]),
  );
  const kind = choice(
    "kind",
    "All rows",
    KINDS.filter((name) => summary[name]).map((name) => [name, summary[name]]),
  );
  const found = el("div", "card list");
  const sampled = tables.some((table) => table.sample.rows.length < size(table));
  const nothing = `Nothing ${sampled ? "in this page's sample " : ""}passes the filter.`;
  const filter = el("div", "filter", search, status, kind);
  filter.oninput = () => {
    const passed = passing(search.value.trim().toLowerCase(), status.value, kind.value);
    const open = passed.filter(({ table }) => table.status !== "match").slice(0, MAX_OPEN);
    const list = paged(passed, 200, "table", (each) => tableView(each, open.includes(each)));
    found.replaceChildren(...(passed.length ? list : [el("p", "nothing", nothing)]));
  };
  filter.oninput();
  return el("section", "", el("h2", "", "Tables"), filter, found);
}

function serversView() {
  if (!summary.side1) return null;
  const server = (title, { dsn, version, identity }) =>
    el(
      "div",
      "",
      el("h3", "", title),
      el("code", "", visible(dsn)),
      el("p", "facts", visible(`PostgreSQL ${version} · ${identity}`)),
    );
  const both = el(
    "div",
    "charts",
    server("Side 1, the reference", summary.side1),
    server("Side 2, under test", summary.side2),
  );
  return el(
    "section",
    "",
    el("h2", "", "Servers"),
    el("div", "card servers", both, remarks("Note", "", summary.notes)),
  );
}

set(document.getElementById("verdict"), { className: `card ${summary.status}` }).append(verdict());
document.querySelector("h1").textContent = summary.status;
if (shownRun?.name) document.querySelector(".eyebrow").textContent = `pgcmp audit ${shownRun.name}`;
document.querySelector("main").prepend(runsView() ?? "");
const sections = [historyView(), tablesView(), findingsView(catalogFindings), serversView()];
document.querySelector("main").append(...sections.filter(Boolean));

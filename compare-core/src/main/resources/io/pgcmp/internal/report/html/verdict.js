// The head of the page: the verdict, why, and the sums. And its foot: the servers.

function matchSentence(summary) {
  if (summary.watch) return `No difference is open in ${plural(summary.tables.length, "table")}.`;
  const which = summary.scope?.length ? "in what was selected" : "on both sides";
  return `${plural(summary.rows1, "row")} in ${plural(summary.tables.length, "table")}, the same ${which}.`;
}

// A match with two different counts needs a word.
function countsRemark({ status, rows1, rows2, watch, cutover, scope = [] }) {
  if (status !== "match" || rows1 === rows2 || scope.some((limit) => limit.kind === "extra_ignored")) return null;
  const when = watch || cutover ? "each table's last full scan" : "the scan";
  return el(
    "p",
    "facts counts",
    `The counts differ because rows were in flight during ${when}. Each was checked again.`,
  );
}

function sentence(report) {
  const { summary } = report;
  if (summary.error) return lines(summary.error);
  if (summary.cutover) return cutoverSentence(report);
  return [summary.watch && watchSentence(summary), resultSentence(report)];
}

function resultSentence({ summary, findings }) {
  const { tables } = summary;
  const counts = SEVERITIES.map(countBy(findings, "severity")).filter(([, count]) => count > 0);
  const found = counts.map(([severity, count]) =>
    plural(count, severity === "undecided" ? "undecided finding" : severity),
  );
  const kinds = [...new Set(findings.map((finding) => finding.kind))]
    .map(countBy(findings, "kind"))
    .sort((a, b) => b[1] - a[1])
    .map(([kind, count]) => `${spaced(kind)} (${number(count)})`);
  if (!tables.length)
    return found.length
      ? `${found.join(", ")}. By kind: ${firstFew(kinds)}.`
      : "No difference was found. No rows were compared.";
  const besides = found.length > 0 && ` Outside the tables: ${found.join(", ")}.`;
  if (summary.status === "match") return [matchSentence(summary), besides];
  const having = (test) => tables.filter(test).length;
  const failed = having((table) => table.status === "error");
  const differing = having((table) => confirmed(table) > 0);
  const reshaped = having((table) => table.schema.length > 0);
  const undecided = having((table) => table.status === "inconclusive" && !table.unsettled);
  const all = plural(tables.length, "table");
  return [
    failed > 0 && `${number(failed)} of ${all} could not be compared. `,
    differing > 0 && `${plural(confirmed(summary), "differing row")} in ${number(differing)} of ${all}. `,
    reshaped > 0 && `Schema differences in ${plural(reshaped, "table")}. `,
    summary.unsettled > 0 && `${plural(summary.unsettled, "row")} did not settle in time. `,
    undecided > 0 && `${number(undecided)} of ${all} not proven equal.`,
    besides,
  ];
}

function sums({ summary }) {
  const rows = [tile(summary.rows1, "rows on side 1"), tile(summary.rows2, "rows on side 2")];
  const changes = CHANGES.filter((name, i) => summary.change && (i < 3 || summary.change[name]));
  return [
    summary.tables.some((table) => table.method) &&
      el(
        "div",
        "tiles",
        rows,
        KINDS.map((kind) => tile(summary[kind], kind, kind)),
      ),
    summary.change &&
      el(
        "p",
        "change",
        "Since the previous run: ",
        changes.map((name) => tag(summary.change[name] ? name : "", `${number(summary.change[name])} ${name}`)),
      ),
  ];
}

// What narrowed the comparison, once for all the tables that it holds for. A filter that selects nothing comes first,
// since its match proves nothing.
function scopeView({ scope = [] }) {
  const limits = new Map();
  for (const { kind, detail, table } of scope) {
    if (!limits.has(detail)) limits.set(detail, { detail, empty: kind === "empty_filter", tables: [] });
    if (table) limits.get(detail).tables.push(table);
  }
  const view = ({ detail, empty, tables }) => {
    const text = tables.length ? `${firstFew(tables)}: ${detail}` : detail;
    return remarks(empty ? "No rows" : "Only part", empty ? "inconclusive loud" : "limit", [text])[0];
  };
  const sorted = [...limits.values()].sort((a, b) => b.empty - a.empty);
  return scope.length > 0 && el("div", "scope", paged(sorted, 200, "limit", view, 3));
}

const verdictWord = ({ summary }) => summary.cutover?.verdict ?? summary.status;

function commandOf({ summary, name }) {
  if (summary.cutover) return summary.cutover.rehearsal ? "cutover, rehearsal" : "cutover";
  if (summary.watch) return "watch";
  return name ? `audit ${name}` : "report";
}

function verdictView(report) {
  const { summary, details } = report;
  const facts = [
    moment(summary.started, summary.cutover ? 19 : 16),
    `${summary.watch ? "running for" : "took"} ${duration(summary.seconds)}`,
  ];
  if (summary.shard && summary.shard !== "0/1") facts.push(`shard ${summary.shard} only`);
  if (details.keys_only) facts.push("values left out");
  const view = el("header", `card ${summary.status}`, [
    el("p", "eyebrow", el("span", "", `pgcmp ${commandOf(report)}`), el("span", "", facts.join(" · "))),
    el("h1", "", verdictWord(report)),
    el("p", "sentence", sentence(report)),
    remarks("Error", "error", report.laterErrors),
    scopeView(summary),
    details.verdict_notes.map((note) => remarks("Note", "limit", [note])),
    coverageView(summary),
    sums(report),
    countsRemark(summary),
    definitions([
      ...(summary.cutover ? [...serverFacts(summary), ...cutoverFacts(summary.cutover)] : []),
      ...(summary.watch ? watchFacts(summary) : []),
      ...causeFacts(summary),
    ]),
  ]);
  return set(view, { id: "verdict" });
}

function serverFacts({ side1, side2 }) {
  const server = ({ dsn, version, identity }) => [
    code(dsn),
    el("span", "facts", visible(` PostgreSQL ${version} · ${identity}`, UNSEEN_IN_PROSE)),
  ];
  return [
    ["Side 1, the reference", server(side1)],
    ["Side 2, under test", server(side2)],
  ];
}

// A sign-off names the servers at its head.
function serversView({ summary, details }) {
  const atHead = new Set([...details.verdict_notes, ...(summary.scope ?? []).map((limit) => limit.detail)]);
  const notes = summary.notes.filter((note) => !atHead.has(note));
  const body = [summary.side1 && !summary.cutover && definitions(serverFacts(summary)), ...remarks("Note", "", notes)];
  return body.some(Boolean) && section("servers", summary.cutover ? "Notes" : "Servers", el("div", "card body", body));
}

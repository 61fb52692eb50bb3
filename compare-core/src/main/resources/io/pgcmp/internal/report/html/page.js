// Reads a report's data, and puts the page together.

const NO_SAMPLE = { columns: [], rows: [] };

// The name under which an audit's history keeps the findings of no table.
const NO_TABLE = "";

// A table that an audit no longer selects, or that another shard has, is known only from what it left open.
function formerTable(changes) {
  const counts = Object.fromEntries(KINDS.map((kind) => [kind, 0]));
  return {
    ...counts,
    table: changes.table,
    status: changes.counts.deselected ? "deselected" : "other shard",
    notes: [],
    findings: [],
    causes: {},
    sample: NO_SAMPLE,
    changes,
  };
}

// An audit follows the blockers, but for those that it follows as rows. It knows each by this phrase.
function changeOf({ kind, object, severity, detail, table, attributes }, changes) {
  const isRow = ["sequence", "large_object"].includes(kind) && !attributes;
  if (!changes || severity !== "blocker" || isRow) return undefined;
  return changes.added.has(table ? detail : `${kind} ${object}: ${detail}`) ? "new" : "persisting";
}

function readReport(run) {
  const data = run?.data ?? document;
  const [summary, details] = ["summary", "details"].map((id) => JSON.parse(data.getElementById(id).textContent));
  const changes = new Map(details.changes.map((each) => [each.table, { ...each, added: new Set(each.new_schema) }]));
  const tables = new Map(
    summary.tables.map((table, i) => [
      table.table,
      {
        ...table,
        notes: table.notes.filter((note) => !details.verdict_notes.includes(note)),
        findings: [],
        sample: details.samples[i],
        changes: changes.get(table.table),
        causes: causeCounts(summary, table.table),
      },
    ]),
  );
  const findings = [];
  for (const finding of summary.findings) {
    const table = tables.get(finding.table);
    finding.change = changeOf(finding, changes.get(finding.table ?? NO_TABLE));
    (table?.findings ?? findings).push(finding);
  }
  const rank = (table) => (table.changes ? 0 : 1);
  const sorted = [...tables.values()].sort((a, b) => worstFirst(a, b) || rank(a) - rank(b));
  const former = details.changes.filter((each) => each.table !== NO_TABLE && !tables.has(each.table)).map(formerTable);
  const matchesFrom = sorted.filter((table) => needsAttention(table) || table.changes).length;
  sorted.splice(matchesFrom, 0, ...former);
  // An audit can still fail after its page is written, as when it records its metrics.
  const failedLater = run?.status === "error" && summary.status !== "error";
  return {
    summary: failedLater ? { ...summary, status: "error" } : summary,
    details,
    findings,
    findingChanges: changes.get(NO_TABLE),
    tables: sorted,
    name: run?.name ?? details.audit,
    base: new URL(run?.link ?? "", location.href),
    laterErrors: failedLater ? [run.error] : [],
  };
}

function show(report) {
  const lists = [tablesView(report), findingsView(report)];
  const findingsFirst = report.summary.cutover || !report.tables.some(needsAttention);
  const views = [
    verdictView(report),
    checksView(report),
    findingsFirst ? lists.reverse() : lists,
    trendView(report),
    serversView(report),
  ];
  document.querySelector("main").replaceChildren(...views.flat().filter(Boolean));
  document.title = `pgcmp: ${verdictWord(report)}${report.name ? ` · ${report.name}` : ""}`;
}

// The address's fragment says which run is shown, else the worst is. The list stays, with its scroll position and focus.
function showChosenRun() {
  const run = runs.find((each) => each.fragment === location.hash) ?? runs[0];
  document.querySelectorAll(".runs a").forEach((link, i) => (link.ariaCurrent = String(runs[i] === run)));
  show(readReport(run));
  document.querySelector("[aria-current=true]")?.scrollIntoView({ block: "nearest" });
}

const runs = readRuns();
if (runs.length > 1) document.body.prepend(runsView(runs));
onhashchange = showChosenRun;
showChosenRun();

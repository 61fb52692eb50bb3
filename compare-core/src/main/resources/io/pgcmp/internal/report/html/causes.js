// Why rows differ, as far as the servers show it.

const CAUSES = { not_applied: "not applied", written_on_side2: "written on side 2", unknown: "no known cause" };

const causeOf = (item) => item.cause ?? "unknown";

// The rows of each cause, in one table or in all.
function causeCounts({ causes = [] }, table) {
  const rows = (each) => (table === undefined ? each.rows : Object.hasOwn(each.tables, table) ? each.tables[table] : 0);
  const of = (cause) => causes.filter((each) => causeOf(each) === cause);
  return Object.fromEntries(Object.keys(CAUSES).map((cause) => [cause, sum(of(cause), rows)]));
}

function causeTags(counts) {
  return Object.entries(counts)
    .filter(([cause, count]) => count && cause !== "unknown")
    .map(([cause, count]) => tag("cause", `${number(count)} ${CAUSES[cause]}`));
}

// A count alone explains nothing, so rows of unknown cause get a line only where more is known of them.
function causeFacts({ causes = [] }) {
  const told = causes.filter((each) => each.cause || each.replicated || each.first_commit);
  return [["Why", told.length > 0 && told.map((each) => el("div", "why", lines(each.detail)))]];
}

function transactionView(transaction) {
  if (!transaction) return null;
  const { id, committed, local, origin } = transaction;
  const source = origin ? `replicated from ${origin}` : local ? "no origin" : local === false && "replicated";
  const facts = [`transaction ${id}`, committed && moment(committed, 19), source];
  return el("p", "transaction", visible(facts.filter(Boolean).join(" · ")));
}

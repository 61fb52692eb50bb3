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

// Says nothing where the servers show no cause and no transaction at all.
function causeFacts({ causes = [] }) {
  const known = causes.some((each) => each.cause || each.transaction || each.first_commit);
  return [["Why", known && paged(causes, 50, "cause", (each) => el("div", "why", lines(each.detail)), 3)]];
}

function transactionView(transaction) {
  if (!transaction) return null;
  const { id, committed, local, origin } = transaction;
  const source = origin ? `replicated from ${origin}` : local ? "no origin" : local === false && "replicated";
  const facts = [`transaction ${id}`, committed && moment(committed, 19), source];
  return el("p", "transaction", visible(facts.filter(Boolean).join(" · ")));
}

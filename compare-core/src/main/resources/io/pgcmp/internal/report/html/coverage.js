// How much was compared lately, and how long ago, in a run under --max-time or --max-age.

// Rounded down, so that only all of it is 100%.
const percent = (share) => `${Math.floor(1000 * share + 1e-6) / 10}%`;

function ageAtEnd({ verified_at }, { started, seconds }) {
  return verified_at && duration(Math.max(1, seconds + (Date.parse(started) - Date.parse(verified_at)) / 1000));
}

function coverageTags(table, summary) {
  if (typeof table.covered !== "number") return null;
  const age = ageAtEnd(table, summary);
  return [
    table.covered < 1 && tag("inconclusive", `${percent(table.covered)} covered`),
    age && tag("age", `${age} old`),
  ];
}

function coverageView(summary) {
  const { coverage } = summary;
  if (!coverage) return null;
  const bar = el("i", "");
  bar.style.width = percent(coverage.covered);
  const age = ageAtEnd(coverage, summary);
  return el("div", `coverage ${coverage.covered < 1 ? "inconclusive" : "match"}`, [
    el("b", "", `${percent(coverage.covered)} covered`),
    el("span", "track", bar),
    el("span", "facts", age ? `the oldest slice is ${age} old` : "some slices were never compared"),
  ]);
}

// Findings: whatever differs, or could not be compared, and is not a row.

const SEVERITIES = ["blocker", "undecided", "warning"];
const FINDINGS_AT_ONCE = 30;
const MIN_FILTERED_FINDINGS = 8;
const MAX_LINES_AT_ONCE = 12;
const DIFF_LINES = { "-": "side1", "+": "side2", "@": "name" };

const countBy = (items, field) => (value) => [value, items.filter((item) => item[field] === value).length];

// An empty line is a break, or it would be lost from a remedy that is copied.
function codeLines(texts, classesOf = () => "") {
  const line = (text) => el("code", `line ${classesOf(text)}`, text ? visible(text, UNSEEN_IN_CODE) : el("br", ""));
  return el("div", "code", paged(texts, 1000, "line", line, MAX_LINES_AT_ONCE));
}

// The pieces of a one-line definition: the words that it begins and ends with on both sides, and those between.
function wordsApart(text, other) {
  if (!text) return text;
  const [ours, theirs] = [text, other ?? ""].map((each) => each.match(/[\p{L}\p{N}_]+|./gsu) ?? []);
  const shorter = Math.min(ours.length, theirs.length);
  let [head, tail] = [0, 0];
  while (head < shorter && ours[head] === theirs[head]) head++;
  while (head + tail < shorter && ours.at(-1 - tail) === theirs.at(-1 - tail)) tail++;
  const words = (from, to) => ours.slice(from, to).join("");
  return [words(0, head), { changed: words(head, ours.length - tail) }, words(ours.length - tail)];
}

// What each side has. That an object is on one side only is said by the detail.
function attributeView({ name, side1, side2, diff }) {
  if (name === "exists") return null;
  if (diff?.length) {
    const legend = [el("mark", "side1", "- side 1"), " ", el("mark", "side2", "+ side 2")];
    const body = codeLines(diff, (line) => DIFF_LINES[line[0]] ?? "");
    return el("div", "attribute", el("span", "name", visible(name), " ", legend), body);
  }
  const side = (place, value, other) =>
    el("div", `side${place}`, [
      el("span", "name", `side ${place} `),
      value === null ? el("span", "sign empty", "none") : el("span", "value", valueView(value, other)),
    ]);
  const [one, two] = [wordsApart(side1, side2), wordsApart(side2, side1)];
  return el("div", "attribute", el("span", "name", visible(name)), side(1, one, two), side(2, two, one));
}

// Findings that follow each other often share their remedy, which then comes once, with the first of them.
function findingView(finding, previous) {
  const { kind, object, severity, detail, remedy, table, change, attributes = [] } = finding;
  return el("div", `finding ${severity}`, [
    el("p", "subject", [
      tag("", severity),
      change && tag(change, change),
      el("span", "name", spaced(kind)),
      object !== table && code(object),
      el("span", "detail", lines(detail)),
      remedy && remedy === previous?.remedy && el("span", "name", "same remedy"),
    ]),
    attributes.map(attributeView),
    remedy && remedy !== previous?.remedy && el("div", "remedy", el("b", "", "Remedy"), codeLines(remedy.split("\n"))),
  ]);
}

function findingList(findings) {
  const view = (finding, i) => findingView(finding, findings[i - 1]);
  return paged(findings, 200, "finding", view, FINDINGS_AT_ONCE);
}

function findingsView({ findings, findingChanges }) {
  const earlier = earlierView(findingChanges, findingChanges?.earlier ?? []);
  const views = [findings.length > 0 && currentFindings(findings), earlier && el("div", "card body", earlier)];
  return views.some(Boolean) && section("findings", "Findings", views);
}

function currentFindings(findings) {
  const sorted = [...findings].sort((a, b) => SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity));
  if (findings.length < MIN_FILTERED_FINDINGS) return el("div", "card list", findingList(sorted));
  const kinds = [...new Set(findings.map((finding) => finding.kind))].sort();
  const controls = [
    searchBox("finding-search", "Filter by object or detail"),
    choice("severity", `All findings (${number(findings.length)})`, SEVERITIES.map(countBy(findings, "severity"))),
    choice("object-kind", "All kinds", kinds.map(countBy(findings, "kind"))),
    choice("finding-change", "New and old", CHANGES.map(countBy(findings, "change"))),
  ];
  return filtered(controls, (text, severity, kind, change) => {
    const words = text.trim().toLowerCase();
    const matching =
      named(sorted, text, (finding) => finding.object) ??
      sorted.filter((finding) => `${finding.object}\n${finding.detail}`.toLowerCase().includes(words));
    const passed = matching.filter(
      (each) =>
        (!severity || each.severity === severity) &&
        (!kind || each.kind === kind) &&
        (!change || each.change === change),
    );
    return passed.length ? findingList(passed) : [el("p", "nothing", "Nothing passes the filter.")];
  });
}

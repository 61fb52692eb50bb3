// An audit's page holds a run for each replica. The address's fragment says which is shown, else the worst is.

const STATUSES = ["error", "different", "inconclusive", "match"];
const worstFirst = (a, b) => STATUSES.indexOf(a.status) - STATUSES.indexOf(b.status) || size(b) - size(a);
const kindTags = (counts) =>
  KINDS.filter((kind) => counts[kind]).map((kind) => el("span", `tag ${kind}`, `${number(counts[kind])} ${kind}`));

const templates = document.querySelectorAll("template");
const runs = JSON.parse(document.getElementById("runs")?.textContent ?? "[]")
  .map((run, i) => ({ ...run, data: templates[i].content }))
  .sort(worstFirst);
const shownRun = runs.find((run) => `#${run.name}` === location.hash) ?? runs[0];
onhashchange = () => location.reload();

function runsView() {
  if (runs.length < 2) return null;
  const link = (run) => {
    const state = el("span", `dot ${run.status}`, run.status);
    const view = el("a", "", state, el("code", "", run.name), el("span", "tags", kindTags(run)));
    return set(view, { href: `#${run.name}`, ariaCurrent: String(run === shownRun) });
  };
  const matching = runs.filter((run) => run.status === "match").length;
  const title = `${number(matching)} of ${plural(runs.length, "comparison")} match`;
  return el("nav", "", el("h2", "", title), el("div", "card runs", runs.map(link)));
}

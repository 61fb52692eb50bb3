// An audit's page holds a run for each replica, and a list to choose from.

function readRuns() {
  const templates = document.querySelectorAll("template");
  return JSON.parse(document.getElementById("runs")?.textContent ?? "[]")
    .map((run, i) => ({ ...run, data: templates[i].content, fragment: `#${encodeURI(run.name)}` }))
    .sort(worstFirst);
}

function runsView(runs) {
  const link = (run) => {
    const tags = [countTags([...KINDS, "schema"], run), countTags(CHANGES, run.change)];
    return set(el("a", "", code(run.name), dot(run.status), el("span", "tags", tags)), { href: run.fragment });
  };
  const matching = runs.filter((run) => run.status === "match").length;
  const title = `${number(matching)} of ${plural(runs.length, "comparison")} match`;
  return el("nav", "", el("h2", "", title), el("div", "card runs", runs.map(link)));
}

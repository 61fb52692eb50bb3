// An audit's runs over time, each with its count and a link to its own page.

// A run that is not a match and has no differing row must not look like one that is.
function trendLabel(run) {
  if (run.status === "error") return confirmed(run) ? `failed, ${number(confirmed(run))}` : "failed";
  if (confirmed(run) || run.status === "match") return number(confirmed(run));
  return run.status === "different" ? "schema" : "unsure";
}

function trendRun(run, most, base) {
  const bar = el("i", "");
  if (run.status !== "error") bar.style.height = `max(3px, ${(56 * confirmed(run)) / most}px)`;
  const time = moment(run.started);
  const view = el(run.link ? "a" : "span", `run ${run.status}`, [
    el("b", "", trendLabel(run)),
    bar,
    el("time", "", run.current ? "this" : time.slice(5, 10), el("br", ""), run.current ? "run" : time.slice(11, 16)),
  ]);
  if (run.link) view.href = new URL(run.link, base);
  return set(view, { title: `${time}: ${run.status}, ${plural(confirmed(run), "differing row")}` });
}

function trendView({ summary, details, base }) {
  if (!details.past.length) return null;
  const runs = [...details.past, { ...summary, current: true }];
  const most = Math.max(1, ...runs.map(confirmed));
  const plot = el(
    "div",
    "timeline",
    el(
      "div",
      "",
      runs.map((run) => trendRun(run, most, base)),
    ),
  );
  const caption = `The last ${plural(runs.length, "run")}, in UTC${runs.length > 8 ? "; scroll back for more" : ""}. A bar leads to its report.`;
  return figure("card trend", "Differing rows in each run", caption, plot);
}

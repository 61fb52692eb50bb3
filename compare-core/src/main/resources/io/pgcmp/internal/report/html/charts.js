// The three charts: the trend, the columns that differ most, and where in the key range differences lie.

const MAX_RUNS = 90;
const MAX_COLUMNS = 6;
const BINS = 32;

function figure(classes, title, caption, ...body) {
  return el("figure", classes, el("h3", "", title), body, el("figcaption", "", caption));
}

// Each bar is {count, title, classes}. A bar that is not zero never shrinks out of sight.
function bars(items, from, to) {
  const most = Math.max(1, ...items.map((item) => item.count));
  const plot = items.map(({ count, title, classes = "" }) => {
    const bar = el("i", "");
    bar.style.height = count ? `max(5px, ${(100 * count) / most}%)` : "";
    return set(el("span", `${classes} ${count ? "" : "zero"}`, bar), { title });
  });
  return [el("div", "bars", plot), el("div", "axis", el("span", "", visible(from)), el("span", "", visible(to)))];
}

function trendChart(runs) {
  const shown = runs.slice(-MAX_RUNS);
  const items = shown.map((run) => ({
    count: confirmed(run),
    classes: run.status,
    title: `${moment(run.started)}: ${run.status}, ${plural(confirmed(run), "differing row")}`,
  }));
  const which = shown.length < runs.length ? `the last ${shown.length} of ${number(runs.length)}` : shown.length;
  const most = Math.max(...items.map((item) => item.count));
  const legend = [...new Set(shown.map((run) => run.status))].map((status) => el("span", `dot ${status}`, status));
  const caption = [`Differing rows in ${which} runs; at most ${number(most)}.`, legend];
  return figure("trend", "Trend", caption, bars(items, moment(shown[0].started), "this run"));
}

function columnChart(table) {
  const columns = [...table.sample.columns].sort((a, b) => b.count - a.count || a.name.localeCompare(b.name));
  if (!columns.length) return null;
  const ranks = columns.slice(0, MAX_COLUMNS).map(({ name, count }) => {
    const bar = el("i", "");
    bar.style.width = `max(3px, ${(100 * count) / table.changed}%)`;
    return [el("code", "", visible(name)), el("span", "track", bar), el("span", "count", number(count))];
  });
  const rest = columns.length > MAX_COLUMNS ? ` Not shown: ${plural(columns.length - MAX_COLUMNS, "column")}.` : "";
  const caption = `Counted over ${every(table.changed, "changed row")}.${rest}`;
  return figure("columns", "Columns that differ most", caption, el("div", "ranks", ranks));
}

// Gives a key's place on a line, if the keys are all numbers or all dates.
function placing(table, keys) {
  if (table.numeric_key.includes(table.key[0])) {
    // Large integers lose digits as floats; their distances from each other need not.
    return keys.every((key) => /^-?\d+$/.test(key)) ? (key) => Number(BigInt(key) - BigInt(keys[0])) : Number;
  }
  const time = (key) => Date.parse(key.replace(/^(\S+) ([\d:.]+).*/, "$1T$2Z"));
  return keys.every((key) => /^\d{4}-\d\d-\d\d( |$)/.test(key)) ? time : () => NaN;
}

function byDistance(keys, place) {
  const sorted = [...keys].sort((a, b) => place(a) - place(b));
  const [low, high] = [place(sorted[0]), place(sorted.at(-1))];
  const groups = Array.from({ length: BINS }, () => []);
  for (const key of sorted) {
    groups[Math.min(BINS - 1, Math.floor((BINS * (place(key) - low)) / (high - low)) || 0)].push(key);
  }
  return groups;
}

// Text has no distances, so it is grouped by the first character at which the keys differ.
function byPrefix(keys) {
  const sorted = [...keys].sort();
  const length = parting(sorted[0], sorted.at(-1))[0].length + 1;
  const prefixes = [...new Set(sorted.map((key) => key.slice(0, length)))];
  const groups = Array.from({ length: Math.min(BINS, prefixes.length) }, () => []);
  for (const key of sorted) {
    groups[Math.floor((groups.length * prefixes.indexOf(key.slice(0, length))) / prefixes.length)].push(key);
  }
  return groups;
}

function keyChart(table) {
  const keys = table.sample.keys.filter((key) => key !== null);
  if (new Set(keys).size < 2) return null;
  const place = placing(table, keys);
  const linear = keys.every((key) => Number.isFinite(place(key)));
  const groups = linear ? byDistance(keys, place) : byPrefix(keys);
  const items = groups.map((group) => ({
    count: group.length,
    title: group.length ? `${group[0]} to ${group.at(-1)}: ${number(group.length)}` : "none",
  }));
  const all = plural(confirmed(table), "differing row");
  const basis =
    keys.length < confirmed(table)
      ? `From a sample of ${number(keys.length)} of the ${all}`
      : capital(every(confirmed(table), "differing row"));
  const caption = [`${basis}, by `, el("code", "", visible(table.key[0])), linear ? "." : ", grouped by its start."];
  return figure("keys", "Where in the key range", caption, bars(items, groups[0][0], groups.flat().at(-1)));
}

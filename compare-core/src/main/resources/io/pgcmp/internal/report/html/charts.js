// A table's two charts: the columns that differ, and where in its key range the differences lie.

const BARS = 40;

function figure(classes, title, caption, ...body) {
  return el("figure", classes, el("h3", "", title), body, el("figcaption", "", caption));
}

const differingColumns = (table) =>
  [...table.sample.columns].sort((a, b) => b.count - a.count || a.name.localeCompare(b.name));

// `pick` is told the column whose rows are wanted, or null for all.
function columnChart(table, pick) {
  const ranks = differingColumns(table).map(({ name, count }) => {
    const bar = el("i", "");
    bar.style.width = `max(3px, ${(100 * count) / table.changed}%)`;
    const rank = el("button", "rank", code(name), el("span", "track", bar), el("span", "count", number(count)));
    rank.ariaPressed = "false";
    rank.onclick = () => {
      const picked = rank.ariaPressed === "false";
      for (const each of ranks) each.ariaPressed = String(picked && each === rank);
      pick(picked ? name : null);
    };
    return rank;
  });
  if (!ranks.length) return null;
  const caption = `Counted over ${every(table.changed, "changed row")}. Pick a column to see its rows.`;
  return figure("columns", `${plural(ranks.length, "column")} with differences`, caption, el("div", "ranks", ranks));
}

// Text is read as a fraction, whose digits are the characters that occur after the start that all keys share.
function textPlacing(keys) {
  let shared = 0;
  while (shared < keys[0].length && keys.every((key) => key[shared] === keys[0][shared])) shared++;
  const digits = (key) => key.slice(shared, shared + 12).split("");
  const alphabet = new Map([...new Set(keys.flatMap(digits))].sort().map((digit, i) => [digit, i]));
  return (key) => digits(key).reduceRight((rest, digit) => (alphabet.get(digit) + rest) / alphabet.size, 0);
}

// Gives a key's place on a line.
function placing(keys, numeric) {
  // Large integers lose digits as floats; their distances from each other need not.
  if (numeric && keys.every((key) => /^-?\d+$/.test(key))) return (key) => Number(BigInt(key) - BigInt(keys[0]));
  if (numeric) return Number;
  const time = (key) => Date.parse(key.replace(/^(\S+) ([\d:.]+).*/, "$1T$2Z"));
  const isTime = (key) => /^\d{4}-\d\d-\d\d( |$)/.test(key) && Number.isFinite(time(key));
  return keys.every(isTime) ? time : textPlacing(keys);
}

function keyBar({ count, lowest, highest }, most) {
  const bar = el("i", "");
  // A bar that is not zero never shrinks out of sight.
  bar.style.height = count ? `max(5px, ${(100 * count) / most}%)` : "";
  const title = count ? `${lowest === highest ? lowest : `${lowest} to ${highest}`}: ${number(count)}` : "none";
  return set(el("span", count ? "" : "zero", bar), { title });
}

function keyChart(table) {
  const { shared, groups, bounds } = table.sample.keys ?? {};
  if (!groups?.length) return null;
  const column = table.key[shared.length];
  const numeric = table.numeric_key.includes(column);
  const ends = (bounds ?? []).filter((key) => !numeric || Number.isFinite(Number(key)));
  const keys = [...groups.flatMap(([lowest, highest]) => [lowest, highest]), ...ends];
  const place = placing(keys, numeric);
  keys.sort((a, b) => place(a) - place(b));
  const [low, high] = [place(keys[0]), place(keys.at(-1))];
  const bars = Array.from({ length: BARS }, () => ({ count: 0 }));
  for (const [lowest, highest, count] of groups) {
    const bar = bars[Math.min(BARS - 1, Math.floor((BARS * (place(lowest) - low)) / (high - low)) || 0)];
    set(bar, { count: bar.count + count, lowest: bar.lowest ?? lowest, highest });
  }
  const most = Math.max(...bars.map((bar) => bar.count));
  const placed = sum(bars, (bar) => bar.count);
  const where = shared.map((value, i) => el("code", "", visible(table.key[i]), " = ", valueView(value)));
  const caption = [
    placed < confirmed(table) ? `${number(placed)} of the differing rows` : capital(every(placed, "differing row")),
    [", from ", code(groups[0][0]), " to ", code(groups.at(-1)[1]), ". "],
    ends.length === 2 ? "The axis spans side 1's table" : "The axis spans only these, not the table",
    [where.length > 0 && " where ", separated(where, " and "), "."],
  ];
  return figure("keys", ["Where they lie, by ", code(column)], caption, [
    el(
      "div",
      "bars",
      bars.map((bar) => keyBar(bar, most)),
    ),
    el("div", "axis", el("span", "", visible(keys[0])), el("span", "", visible(keys.at(-1)))),
  ]);
}

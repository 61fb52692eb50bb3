// Elements, numbers, and text made visible. A string only ever becomes a text node.

function el(tag, classes, ...children) {
  const element = document.createElement(tag);
  element.className = classes;
  for (const child of children.flat(Infinity)) if (child || child === 0) element.append(child);
  return element;
}

const set = Object.assign;
const number = (count) => count.toLocaleString("en");
const plural = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
const every = (count, noun) =>
  count === 1 ? `the one ${noun}` : count === 2 ? `both ${noun}s` : `all ${plural(count, noun)}`;
const capital = (text) => text[0].toUpperCase() + text.slice(1);
const spaced = (name) => name.replaceAll("_", " ");
const moment = (time, length = 16) => new Date(time).toISOString().slice(0, length).replace("T", " ") + " UTC";
const sum = (items, count) => items.reduce((total, item) => total + count(item), 0);
const separated = (items, separator) => items.map((item, i) => [i > 0 && separator, item]);

const firstFew = (names, few = 4) =>
  names.slice(0, few).join(", ") + (names.length > few ? ` and ${number(names.length - few)} more` : "");

const STATUSES = ["error", "different", "inconclusive", "match"];
const KINDS = ["changed", "missing", "extra", "unsettled"];
const CHANGES = ["new", "persisting", "gone", "unchecked", "deselected"];

const confirmed = (counts) => counts.changed + counts.missing + counts.extra;
const size = (counts) => confirmed(counts) + counts.unsettled;
const worstFirst = (a, b) => STATUSES.indexOf(a.status) - STATUSES.indexOf(b.status) || size(b) - size(a);

function duration(seconds) {
  if (seconds < 1) return `${Math.round(seconds * 1000)} ms`;
  if (seconds < 120) return `${+seconds.toFixed(1)} s`;
  if (seconds < 7200) return `${Math.round(seconds / 60)} min`;
  return seconds < 172800 ? `${+(seconds / 3600).toFixed(1)} h` : `${+(seconds / 86400).toFixed(1)} days`;
}

// Spaces that are easily overlooked, characters that have no shape of their own, and letters that pass for Latin ones.
const SHAPELESS = /(?! )[\p{C}\p{Z}\p{Default_Ignorable_Code_Point}]/u;
const AMONG_LATIN = /(?<=\p{sc=Latin})[\p{sc=Cyrillic}\p{sc=Greek}]|[\p{sc=Cyrillic}\p{sc=Greek}](?=\p{sc=Latin})/u;
const anyOf = (...patterns) => new RegExp(`(${patterns.map((pattern) => pattern.source).join("|")})`, "u");
const UNSEEN = anyOf(/^ +| +$| {2,}/, SHAPELESS, AMONG_LATIN);
const UNSEEN_IN_PROSE = anyOf(SHAPELESS, AMONG_LATIN);
// A tab stays one, so that a remedy can be copied.
const UNSEEN_IN_CODE = new RegExp(`(?!\\t)${UNSEEN_IN_PROSE.source}`, "u");
const ESCAPES = { "\n": "\\n", "\r": "\\r", "\t": "\\t" };

function visible(text, unseen = UNSEEN) {
  return text.split(unseen).map((piece, i) => {
    if (i % 2 === 0) return piece;
    if (piece[0] === " ") return [...piece].map(() => el("span", "space", " "));
    const code = piece.codePointAt(0).toString(16).toUpperCase().padStart(4, "0");
    return [!SHAPELESS.test(piece) && piece, el("span", "sign", ESCAPES[piece] ?? `U+${code}`)];
  });
}

const code = (text) => el("code", "", visible(text));
const lines = (text) => text.split("\n").map((line) => el("span", "line", visible(line, UNSEEN_IN_PROSE)));
const dot = (status, label = status) => el("span", `dot ${status}`, label);
const tag = (classes, ...words) => el("span", `tag ${classes}`, words);
const tile = (count, label, classes = "") =>
  el("div", `tile ${count ? classes : ""}`, el("b", "", number(count)), label);
const section = (id, title, ...body) => set(el("section", "", el("h2", "", title), body), { id });

// A tag for each of these names that has a count.
const countTags = (names, counts) =>
  names.filter((name) => counts?.[name]).map((name) => tag(name, `${number(counts[name])} ${name}`));

function remarks(label, classes, texts) {
  return texts.map((text) => el("p", `remark ${classes}`, el("b", "", label), el("span", "", lines(text))));
}

// Each entry is a term and what it stands for. One without a value is left out.
function definitions(entries) {
  const given = entries.filter(([, value]) => value);
  return (
    given.length > 0 &&
    el(
      "dl",
      "",
      given.map(([term, value]) => [el("dt", "", term), el("dd", "", value)]),
    )
  );
}

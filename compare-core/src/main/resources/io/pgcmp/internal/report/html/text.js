// Elements, numbers, and names and values made visible. A string only ever becomes a text node.

function el(tag, classes, ...children) {
  const element = document.createElement(tag);
  element.className = classes;
  element.append(...children.flat(Infinity).filter((child) => child || child === 0));
  return element;
}

const set = Object.assign;
const number = (count) => count.toLocaleString("en");
const plural = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
const every = (count, noun) =>
  count === 1 ? `the one ${noun}` : count === 2 ? `both ${noun}s` : `all ${plural(count, noun)}`;
const capital = (text) => text[0].toUpperCase() + text.slice(1);
const moment = (time) => new Date(time).toISOString().slice(0, 16).replace("T", " ") + " UTC";
const confirmed = (counts) => counts.changed + counts.missing + counts.extra;
const size = (counts) => confirmed(counts) + counts.unsettled;

function duration(seconds) {
  if (seconds < 1) return `${Math.round(seconds * 1000)} ms`;
  if (seconds < 120) return `${+seconds.toFixed(1)} s`;
  return seconds < 7200 ? `${Math.round(seconds / 60)} min` : `${+(seconds / 3600).toFixed(1)} h`;
}

// Spaces that are easily overlooked, and characters that have no shape of their own.
const UNSEEN = /(^ +| +$| {2,}|(?! )[\p{C}\p{Z}\p{Default_Ignorable_Code_Point}])/u;
const UNSEEN_OR_NOT_ASCII = /(^ +| +$| {2,}|[^ -~])/u;
const ESCAPES = { "\n": "\\n", "\r": "\\r", "\t": "\\t" };

function visible(text, unseen = UNSEEN) {
  return text.split(unseen).map((piece, i) => {
    if (i % 2 === 0) return piece;
    if (piece[0] === " ") return [...piece].map(() => el("span", "space", " "));
    const code = piece.codePointAt(0).toString(16).toUpperCase().padStart(4, "0");
    return el("span", "sign", ESCAPES[piece] ?? `U+${code}`);
  });
}

const lines = (text) => text.split("\n").map((line) => el("span", "line", visible(line)));

// A value is null, a string, or a piece of a long one: {before, text, after}.
const textOf = (value) => value?.text ?? value;

// Shows a value. Given the other side's, it points at where they part if that is hard to see.
function valueView(value, other) {
  if (value === null) return el("span", "sign null", "NULL");
  if (value === "") return el("span", "sign empty", "empty");
  const text = textOf(value);
  const rival = textOf(other) ?? text;
  const alike = rival !== text && rival.normalize() === text.normalize();
  const show = (piece) => visible(piece, alike ? UNSEEN_OR_NOT_ASCII : UNSEEN);
  const cut = (count) => count > 0 && el("span", "sign", `… ${number(count)} more`);
  const [same, parted, rest] = rival !== text && text.length > 24 ? parting(text, rival) : [text, "", ""];
  return [cut(value.before), show(same), parted && el("b", "", show(parted)), show(rest), cut(value.after)];
}

// Splits a text into the start that it shares with another, the middle, and the end that it shares.
function parting(text, other) {
  const [ours, theirs] = [[...text], [...other]];
  const shorter = Math.min(ours.length, theirs.length);
  let start = 0;
  let end = 0;
  while (start < shorter && ours[start] === theirs[start]) start++;
  while (start + end < shorter && ours.at(-1 - end) === theirs.at(-1 - end)) end++;
  const stop = ours.length - end;
  return [ours.slice(0, start), ours.slice(start, stop), ours.slice(stop)].map((part) => part.join(""));
}

// A list that shows its items a batch at a time, so that the page stays quick however long it is.
function paged(items, batch, noun, view) {
  const list = el("div", "");
  const more = el("button", "more");
  more.onclick = () => {
    const shown = list.childElementCount;
    list.append(...items.slice(shown, shown + batch).map(view));
    more.textContent = `Show more (${plural(items.length - list.childElementCount, noun)} left)`;
    more.hidden = list.childElementCount === items.length;
  };
  more.onclick();
  return [list, more];
}

// A value, with what differs from the other side's marked.
//
// It is null, a string, the paths that differ in a JSON document, or a list of pieces. A piece is a string that both
// sides have, {omitted}, {changed} or {more_changed}.

const MAX_SPELLED_OUT = 12;
const ALPHABETS = [/\p{sc=Latin}/u, /\p{sc=Greek}/u, /\p{sc=Cyrillic}/u];
const UNSEEN_INSIDE = anyOf(/ {2,}/, SHAPELESS, AMONG_LATIN);
const ALL_BUT_ASCII = /( +|[^ -~])/u;
const ALL_BUT_LETTERS = anyOf(/ +|[^ -~\p{L}]/u, SHAPELESS);

function textOf(value) {
  if (value === null || value === undefined || typeof value === "string") return value ?? "NULL";
  if (value.paths)
    return value.paths.map(({ path, value }) => `${textOf(path)} ${value ? textOf(value) : ""}`).join(" ");
  return value.map((piece) => (typeof piece === "string" ? piece : (piece.changed ?? "…"))).join("");
}

const changedTexts = (value) => (Array.isArray(value) ? value.flatMap((piece) => piece.changed ?? []) : []);

// In a short change, a character that could be taken for another is followed by its number.
function changedView(text, rival, normalizesAlike) {
  if (!text) return set(el("span", "gap"), { title: "only the other side has something here" });
  const confusable = normalizesAlike || ALPHABETS.filter((letter) => letter.test(text + rival)).length > 1;
  const short = [...text].length <= MAX_SPELLED_OUT;
  return el("mark", "", visible(text, !short ? UNSEEN : confusable ? ALL_BUT_ASCII : ALL_BUT_LETTERS));
}

function pathsView({ paths, more_paths }, other) {
  const views = paths.map(({ path, value }, i) => {
    const rival = other.paths[i].value;
    const view = value === null ? el("span", "sign empty", "absent") : valueView(value, rival);
    return el("span", "line", el("span", "path", valueView(path)), " ", value && !rival ? el("mark", "", view) : view);
  });
  return [views, more_paths > 0 && el("span", "sign further", `… and at ${plural(more_paths, "more path")}`)];
}

function valueView(value, other) {
  if (value === null) return el("span", "sign null", "NULL");
  if (value === "") return el("span", "sign empty", "empty");
  if (typeof value === "string") return visible(value);
  if (value.paths) return pathsView(value, other);
  const rivals = changedTexts(other);
  const alike = textOf(value).normalize("NFKC") === textOf(other).normalize("NFKC");
  return value.map((piece) => {
    if (typeof piece === "string") return visible(piece, UNSEEN_INSIDE);
    if (piece.omitted) return el("span", "sign", `… ${number(piece.omitted)} more`);
    if (piece.more_changed)
      return el("span", "sign further", `… ${number(piece.more_changed)} more, with further differences`);
    return changedView(piece.changed, rivals.shift() ?? "", alike);
  });
}

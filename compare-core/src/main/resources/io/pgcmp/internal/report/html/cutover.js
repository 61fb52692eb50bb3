// A cut-over's verdict, as the record of a sign-off.

const CHECK_RESULTS = { match: "passed", different: "failed", inconclusive: "not proven", error: "error" };

function cutoverSentence({ summary }) {
  const { verdict, checks, lsn } = summary.cutover;
  if (verdict === "go") return ["Side 2 can take over from side 1", lsn && [" as of LSN ", code(lsn)], "."];
  if (verdict === "ready") return "The rehearsal found no blocker. It read no rows, so this is not yet a go.";
  const open = checks.filter((check) => check.status !== "match").map((check) => spaced(check.name));
  return `Do not switch over${verdict === "no-go" ? "" : " yet"}.${open.length ? ` Not passed: ${open.join(", ")}.` : ""}`;
}

function checksView({ summary }) {
  const check = ({ name, status, detail }) =>
    el(
      "div",
      "check",
      dot(status, CHECK_RESULTS[status]),
      el("b", "", capital(spaced(name))),
      el("span", "", lines(detail)),
    );
  return summary.cutover && section("checks", "Checks", el("div", "card list", summary.cutover.checks.map(check)));
}

function cutoverFacts({ lsn, selected, left_out }) {
  const leftOut = paged(left_out, 200, "object", (text) => el("div", "", lines(text)), 8);
  return [
    ["Side 1's LSN", lsn ? code(lsn) : "none was proven"],
    ["Selected", code(selected)],
    ["Left out", left_out.length ? leftOut : "nothing"],
  ];
}

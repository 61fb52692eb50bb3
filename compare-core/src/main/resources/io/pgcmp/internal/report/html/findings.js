// Findings, notes and errors.

const SEVERITIES = {
  blocker: { label: "schema", tone: "different" },
  undecided: { label: "undecided", tone: "inconclusive" },
  warning: { label: "warning", tone: "" },
};

const isListedAsRows = (finding) => ["sequence", "large_object"].includes(finding.kind);

// By table, with null for those of no table. An audit's page may hold older runs, which have only schema differences.
function groupFindings({ findings, tables }) {
  const older = ({ table, schema }) => schema.map((detail) => ({ table, object: table, severity: "blocker", detail }));
  const groups = new Map();
  for (const finding of findings ?? tables.flatMap(older)) {
    if (!groups.has(finding.table)) groups.set(finding.table, []);
    groups.get(finding.table).push(finding);
  }
  return groups;
}

function remarks(label, classes, texts) {
  return texts.map((text) => el("p", `remark ${classes}`, el("b", "", label), el("span", "", lines(text))));
}

function findingView({ object, severity, detail, remedy }, heading) {
  const { label, tone } = SEVERITIES[severity];
  return [
    remarks(capital(label), tone, [object === heading ? detail : `${object}: ${detail}`]),
    remarks("Remedy", "", remedy ? [remedy] : []),
  ];
}

// Those that the tables show as rows add only their remedies.
function findingsView(findings) {
  const remedies = new Set(findings.filter(isListedAsRows).flatMap((finding) => finding.remedy ?? []));
  const views = [
    ...findings.filter((finding) => !isListedAsRows(finding)).map((finding) => findingView(finding)),
    ...remarks("Remedy", "", [...remedies]),
  ];
  return views.length > 0 && el("section", "", el("h2", "", "Findings"), el("div", "card servers", views));
}

// A watcher's status. Its page is replaced as it goes, so the one in the browser tells its own age.

function watchSentence({ verified_lsn, watch }) {
  if (verified_lsn) return ["Every change up to LSN ", code(verified_lsn), " is checked. "];
  return watch.verified_at
    ? "A stream had a gap, so the tables are being compared again. "
    : "The first pass has not ended. ";
}

function ageOf(time) {
  const age = el("span", "age");
  const tick = () => {
    const seconds = Math.max(1, Math.round((Date.now() - time) / 1000));
    age.textContent = `${duration(seconds)} ago by this computer's clock; reload for the latest`;
  };
  tick();
  setInterval(tick, 1000);
  return age;
}

function watchFacts({ started, seconds, watch }) {
  const written = Date.parse(started) + 1000 * seconds;
  const unproven = ({ table, reason }) => el("div", "unproven", code(table), ": ", visible(reason));
  const verified = watch.verified_at && `; checked up to ${moment(watch.verified_at, 19)}`;
  return [
    ["As of", [`${moment(written, 19)}, `, ageOf(written)]],
    ["Lag", [duration(watch.lag_seconds), verified]],
    [
      "Unproven",
      watch.unproven.length > 0 && [
        `${plural(watch.unproven.length, "table")}, compared in full since no stream vouches for the changes`,
        paged(watch.unproven, 200, "table", unproven, 4),
      ],
    ],
  ];
}

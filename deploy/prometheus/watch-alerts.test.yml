# promtool test rules watch-alerts.test.yml
rule_files: [alerts.yml, watch-alerts.yml]
evaluation_interval: 1m
tests:
  - name: a sound watcher, a first pass and a nightly audit raise none of these
    interval: 1m
    input_series:
      - {series: 'pgcmp_last_run_timestamp_seconds{audit="sound"}', values: 0+60x30}
      - {series: 'pgcmp_watch_verified_timestamp_seconds{audit="sound"}', values: 0+60x30}
      - {series: 'pgcmp_watch_lag_seconds{audit="sound"}', values: 1x30}
      - {series: 'pgcmp_table_status{audit="sound",table="a",status="different"}', values: 0x30}
      - {series: 'pgcmp_last_run_timestamp_seconds{audit="new"}', values: 0+60x30}
      - {series: 'pgcmp_watch_lag_seconds{audit="new"}', values: 0+60x30}
      - {series: 'pgcmp_status{audit="new",status="inconclusive"}', values: 1x30}
      - {series: 'pgcmp_last_run_timestamp_seconds{audit="nightly"}', values: 0x30}
      - {series: 'pgcmp_table_status{audit="nightly",table="a",status="different"}', values: 1x30}
    alert_rule_test:
      - {alertname: PgcmpWatchDifferent, eval_time: 30m}
      - {alertname: PgcmpWatchBehind, eval_time: 30m}
      - {alertname: PgcmpWatchInconclusive, eval_time: 30m}
      - {alertname: PgcmpWatchStopped, eval_time: 30m}
      - {alertname: PgcmpInconclusive, eval_time: 30m}

  - name: a watcher that found drift, and then died
    interval: 1m
    input_series:
      - {series: 'pgcmp_last_run_timestamp_seconds{audit="watch"}', values: 0x30}
      - {series: 'pgcmp_watch_verified_timestamp_seconds{audit="watch"}', values: 0x30}
      - {series: 'pgcmp_watch_lag_seconds{audit="watch"}', values: 1x30}
      - {series: 'pgcmp_table_status{audit="watch",table="a",status="different"}', values: 1x30}
    alert_rule_test:
      - alertname: PgcmpWatchDifferent
        eval_time: 2m
        exp_alerts:
          - exp_labels: {audit: watch, severity: critical}
            exp_annotations: {summary: Watcher watch has open differences in 1 table(s).}
      - {alertname: PgcmpDifferent, eval_time: 2m}
      - {alertname: PgcmpWatchBehind, eval_time: 4m}
      - alertname: PgcmpWatchBehind
        eval_time: 6m
        exp_alerts:
          - exp_labels: {audit: watch, severity: warning}
            exp_annotations: {summary: The proof of watcher watch is 6m 0s behind.}
      - alertname: PgcmpWatchStopped
        eval_time: 3m
        exp_alerts:
          - exp_labels: {audit: watch, severity: warning}
            exp_annotations: {summary: Watcher watch has stopped writing its metrics.}

  - name: rows stay unsettled
    interval: 1m
    input_series:
      - {series: 'pgcmp_watch_verified_timestamp_seconds{audit="watch"}', values: 0+60x30}
      - {series: 'pgcmp_status{audit="watch",status="inconclusive"}', values: 1x30}
    alert_rule_test:
      - alertname: PgcmpWatchInconclusive
        eval_time: 11m
        exp_alerts:
          - exp_labels: {audit: watch, severity: warning}
            exp_annotations: {summary: Watcher watch cannot tell whether the sides are equal.}

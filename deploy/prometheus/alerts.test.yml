# promtool test rules alerts.test.yml
rule_files: [alerts.yml]
evaluation_interval: 5m
tests:
  - name: each status raises its own alert, and a match none
    interval: 5m
    input_series:
      - {series: 'pgcmp_last_run_timestamp_seconds{audit="shop",replica="rome"}', values: 0x12}
      - {series: 'pgcmp_last_complete_run_timestamp_seconds{audit="shop",replica="rome"}', values: 0x12}
      - {series: 'pgcmp_status{audit="shop",replica="rome",status="match"}', values: 1x12}
      - {series: 'pgcmp_status{audit="shop",replica="rome",status="error"}', values: 0x12}
      - {series: 'pgcmp_status{audit="shop",replica="rome",status="inconclusive"}', values: 0x12}
      - {series: 'pgcmp_table_status{audit="shop",replica="rome",table="a",status="different"}', values: 0x12}
      - {series: 'pgcmp_status{audit="shop",replica="lima",status="error"}', values: 1x12}
      - {series: 'pgcmp_table_status{audit="shop",replica="lima",table="a",status="different"}', values: 1x12}
      - {series: 'pgcmp_table_status{audit="shop",replica="lima",table="b",status="different"}', values: 1x12}
      - {series: 'pgcmp_status{audit="books",status="inconclusive"}', values: 1x12}
    alert_rule_test:
      - alertname: PgcmpDifferent
        eval_time: 1h
        exp_alerts:
          - exp_labels: {audit: shop, replica: lima, severity: critical}
            exp_annotations: {summary: Audit shop found differences in 2 table(s) of lima.}
      - alertname: PgcmpFailed
        eval_time: 1h
        exp_alerts:
          - exp_labels: {audit: shop, replica: lima, severity: warning}
            exp_annotations: {summary: Audit shop could not compare everything on lima.}
      - alertname: PgcmpInconclusive
        eval_time: 1h
        exp_alerts:
          - exp_labels: {audit: books, severity: warning}
            exp_annotations: {summary: Audit books left rows unsettled.}
      - {alertname: PgcmpStale, eval_time: 1h}
      - {alertname: PgcmpAbsent, eval_time: 1h}

  - name: an audit on a budget falls behind
    interval: 5m
    input_series:
      - {series: 'pgcmp_status{audit="shop",replica="rome",status="inconclusive"}', values: 0x6 1x6}
      - {series: 'pgcmp_covered_ratio{audit="shop",replica="rome"}', values: 1x6 0.9x6}
      - {series: 'pgcmp_table_covered_ratio{audit="shop",replica="rome",table="a"}', values: 1x13}
      - {series: 'pgcmp_table_covered_ratio{audit="shop",replica="rome",table="b"}', values: 1x6 0.8x6}
    alert_rule_test:
      - {alertname: PgcmpBehind, eval_time: 20m}
      - {alertname: PgcmpInconclusive, eval_time: 1h}
      - alertname: PgcmpBehind
        eval_time: 1h
        exp_alerts:
          - exp_labels: {audit: shop, replica: rome, severity: warning}
            exp_annotations: {summary: Audit shop has not compared all of 1 table(s) of rome within max-age.}

  - name: an audit that stops running goes stale
    interval: 5m
    input_series:
      - {series: 'pgcmp_last_complete_run_timestamp_seconds{audit="shop",replica="rome"}', values: 0x400}
    alert_rule_test:
      - {alertname: PgcmpStale, eval_time: 29h}
      - alertname: PgcmpStale
        eval_time: 31h
        exp_alerts:
          - exp_labels: {audit: shop, replica: rome, severity: warning}
            exp_annotations: {summary: Audit shop has not completed on rome for 1d 7h 0m 0s.}

  - name: one audit's series vanish
    interval: 5m
    input_series:
      - {series: 'pgcmp_last_run_timestamp_seconds{audit="shop",replica="rome"}', values: 0x24}
      - {series: 'pgcmp_last_run_timestamp_seconds{audit="shop",replica="lima"}', values: 0x6}
    alert_rule_test:
      - {alertname: PgcmpAbsent, eval_time: 50m}
      - alertname: PgcmpAbsent
        eval_time: 2h
        exp_alerts:
          - exp_labels: {audit: shop, replica: lima, severity: warning}
            exp_annotations: {summary: There are no metrics from audit shop of lima.}

  - name: no audit has ever reported
    interval: 5m
    alert_rule_test:
      - alertname: PgcmpAbsent
        eval_time: 1h
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: There are no metrics from any audit.}

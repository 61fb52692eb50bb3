# Alert rules for the file that pgcmp watch writes. List this file under rule_files in prometheus.yml, beside alerts.yml,
# which has the rules for a table that cannot be compared and for metrics that vanish.
groups:
  - name: pgcmp-watch
    rules:
      - alert: PgcmpWatchDifferent
        expr: >
          sum without (table, status) (pgcmp_table_status{status="different"}) > 0
          and pgcmp_watch_lag_seconds
        for: 1m
        labels:
          severity: critical
        annotations:
          summary: 'Watcher {{ $labels.audit }} has open differences in {{ $value }} table(s).'

      # The series starts once the first pass has ended. Allow more if an unproven table takes long to compare.
      - alert: PgcmpWatchBehind
        expr: time() - pgcmp_watch_verified_timestamp_seconds > 300
        labels:
          severity: warning
        annotations:
          summary: 'The proof of watcher {{ $labels.audit }} is {{ $value | humanizeDuration }} behind.'

      - alert: PgcmpWatchInconclusive
        expr: >
          sum without (status) (pgcmp_status{status="inconclusive"}) > 0
          and pgcmp_watch_verified_timestamp_seconds
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: 'Watcher {{ $labels.audit }} cannot tell whether the sides are equal.'

      - alert: PgcmpWatchStopped
        expr: time() - pgcmp_last_run_timestamp_seconds > 120 and pgcmp_watch_lag_seconds
        labels:
          severity: warning
        annotations:
          summary: 'Watcher {{ $labels.audit }} has stopped writing its metrics.'

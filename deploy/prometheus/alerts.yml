# Alert rules for the file that pgcmp's --metrics writes and node_exporter's textfile collector serves.
# List this file under rule_files in prometheus.yml. A watcher has further rules, in watch-alerts.yml.
groups:
  - name: pgcmp
    rules:
      # By table, because one table's error outranks another's difference in the status of the run.
      - alert: PgcmpDifferent
        expr: sum without (table, status) (pgcmp_table_status{status="different"}) > 0 unless pgcmp_watch_lag_seconds
        labels:
          severity: critical
        annotations:
          summary: 'Audit {{ $labels.audit }} found differences in {{ $value }} table(s){{ with $labels.replica }} of {{ . }}{{ end }}.'

      - alert: PgcmpFailed
        expr: sum without (status) (pgcmp_status{status="error"}) > 0
        labels:
          severity: warning
        annotations:
          summary: 'Audit {{ $labels.audit }} could not compare everything{{ with $labels.replica }} on {{ . }}{{ end }}.'

      - alert: PgcmpInconclusive
        expr: sum without (status) (pgcmp_status{status="inconclusive"}) > 0 unless pgcmp_watch_lag_seconds unless pgcmp_covered_ratio < 1
        labels:
          severity: warning
        annotations:
          summary: 'Audit {{ $labels.audit }} left rows unsettled{{ with $labels.replica }} on {{ . }}{{ end }}.'

      # For audits with max-time or max-age. It also fires until a new or altered table has been compared once.
      - alert: PgcmpBehind
        expr: count without (table) (pgcmp_table_covered_ratio < 1)
        labels:
          severity: warning
        annotations:
          summary: 'Audit {{ $labels.audit }} has not compared all of {{ $value }} table(s){{ with $labels.replica }} of {{ . }}{{ end }} within max-age.'

      # For daily audits: a day, and six hours to spare. Change it to suit your schedule.
      - alert: PgcmpStale
        expr: time() - pgcmp_last_complete_run_timestamp_seconds > 30 * 3600
        labels:
          severity: warning
        annotations:
          summary: 'Audit {{ $labels.audit }} has not completed{{ with $labels.replica }} on {{ . }}{{ end }} for {{ $value | humanizeDuration }}.'

      # Either no audit reports at all, or one that did within the last day has stopped.
      - alert: PgcmpAbsent
        expr: >
          absent(pgcmp_last_run_timestamp_seconds)
          or (
            max by (audit, replica) (max_over_time(pgcmp_last_run_timestamp_seconds[1d]))
            unless on (audit, replica) pgcmp_last_run_timestamp_seconds
          )
        for: 30m
        labels:
          severity: warning
        annotations:
          summary: 'There are no metrics from {{ with $labels.audit }}audit {{ . }}{{ else }}any audit{{ end }}{{ with $labels.replica }} of {{ . }}{{ end }}.'

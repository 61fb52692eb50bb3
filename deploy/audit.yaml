# An example for "pgcmp audit --config audit.yaml". docs/audits.md describes every key.
# After a change, run it with --check.
version: 1

# Each run leaves a folder here. The systemd unit and the CronJob both provide this directory.
history: /var/lib/pgcmp

servers:
  primary:
    # The password comes from a password file or a service file, as for psql.
    dsn: host=primary.example.com user=auditor sslmode=verify-full
    # All audits together open no more than this. A comparison takes jobs + 1.
    connections: 6
  berlin:
    dsn: service=berlin
  warehouse:
    # This variable holds the whole DSN.
    dsn-env: WAREHOUSE_DSN

# For every audit that does not set the key itself.
defaults:
  keep: 90d
  jobs: 2
  max-active: 20

audits:
  shop:
    reference: primary
    replicas: [berlin, warehouse]
    database: shop
    # Any option of "pgcmp compare", without its dashes.
    schema: public
    exclude-table: [sessions, 'tmp_*']
    overrides:
      events:
        filter: created_at > current_date - 7
      customers:
        exclude-columns: [last_seen]

  billing:
    reference: primary
    replicas: berlin
    database: billing
    publication: billing
    keys-only: true
    keep: 400d

version: 1
history: history
servers:
  primary: {dsn-env: PGCMP_DSN1, connections: 6}
  replica: {dsn-env: PGCMP_DSN2}
defaults:
  keep: 30 runs
audits:
  shop:
    reference: primary
    replicas: [replica]
    all: true
    sequences: true
    overrides:
      zones: {filter: id > 0}

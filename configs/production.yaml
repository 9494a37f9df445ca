# A three-server NATS cluster and AWS S3. docs/configuration.md describes every key.
nats:
  url: tls://nats-0:4222,tls://nats-1:4222,tls://nats-2:4222
  user: arrowfeed
  password: ${NATS_PASSWORD}
  tls: {ca: /etc/arrowfeed/nats-ca.pem}

s3:
  region: eu-central-1                  # credentials come from the AWS SDK's chain
  buckets: [landing, partner-drop]      # an event cannot point the worker anywhere else

output:
  compression: lz4
  keep_replaced: 168h                   # purge failed and replaced loads after a week

replicas: 3                             # for the streams that the worker creates
concurrency: 32                         # loads at once
memory: 512MiB                          # the worker's budget, whatever concurrency is
http: {addr: ":9090"}                   # /metrics, /healthz and /readyz

parsers:
  logger: {header_row: 2, units_row: 3, first_data_row: 5, missing: [NAN, -999]}
  german: {delimiter: semicolon, decimal: comma, date_order: dmy}
  partner:
    extends: german                     # starts from `german`, and follows its changes
    encoding: windows-1252
    columns:
      - {name: Betrag, rename: amount, type: "decimal(12,2)", unit: EUR}

feeds:                                  # the first match wins
  - name: weirs
    match: "weirs/**/*.dat"
    parser: logger
    timezone: Europe/Berlin             # for timestamps without an offset
  - name: invoices
    bucket: partner-drop
    match: export.csv
    parser: partner
    on_overwrite: keep                  # each day's export.csv is new data, not a correction

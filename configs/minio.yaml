# MinIO and NATS on one machine. Set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY.
s3:
  endpoint: http://127.0.0.1:9000
  path_style: true
  buckets: [landing]

events:
  ignore: ["**/*.pdf", "archive/**"]    # acknowledged and not loaded, as temporary files are

log: {format: text}

feeds:                                  # the first match wins
  - {name: orders, match: "orders/**"}
  - {name: other}                       # no match: every remaining key

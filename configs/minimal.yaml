# The least that a worker needs: NATS on this machine, AWS S3, and one bucket.
# Every object goes to the feed `default`, and each file gets its own schema.
s3:
  buckets: [landing]

apiVersion: v2
name: arrowfeed
description: Turns files that land in S3 into typed Arrow batches on NATS JetStream.
type: application
# scripts/release sets both versions in the packaged chart.
version: 0.0.0-dev
appVersion: 0.0.0-dev
kubeVersion: ">=1.27.0-0"
keywords: [arrow, nats, jetstream, s3, csv]

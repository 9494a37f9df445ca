# Every option of the chart at once.
config:
  nats: {url: "nats://nats:4222", user: arrowfeed, password: "${NATS_PASSWORD}"}
  s3: {buckets: [landing]}
  events: {stream: ARRIVALS, consumer: loaders}
  output: {max_bytes: 10737418240}
  shutdown_grace: 1m30s
  http: {addr: "127.0.0.1:1234"}
  parsers:
    logger: {delimiter: "\t", missing: [NAN, -999, "NULL", "NO"]}
  feeds:
    - {name: weirs, match: "**/*.dat", parser: logger}
  tables:
    - {feed: weirs, to: "postgres://loader@db/analytics", table: river.weirs}
    - {feed: weirs, to: "iceberg+glue://", warehouse: "s3://lake/tables", keep_snapshots: 24h, properties: [glue.region=eu-north-1]}
image: {digest: "sha256:0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef"}
imagePullSecrets: [{name: pull}]
env:
  AWS_REGION: eu-central-1
  NATS_PASSWORD: {valueFrom: {secretKeyRef: {name: nats, key: password}}}
envFrom: [{secretRef: {name: s3-keys}}]
extraVolumes: [{name: nats, secret: {secretName: nats}}]
extraVolumeMounts: [{name: nats, mountPath: /etc/nats, readOnly: true}]
serviceAccount:
  name: loader
  annotations: {eks.amazonaws.com/role-arn: "arn:aws:iam::111122223333:role/arrowfeed"}
podAnnotations: {team: data}
podLabels: {tier: ingest}
nodeSelector: {kubernetes.io/os: linux}
tolerations: [{key: spot, operator: Exists}]
priorityClassName: system-cluster-critical
backfill: {prefixes: ["s3://landing/weirs/", "s3://landing/late files/"]}
sync:
  env:
    AWS_REGION: eu-west-1
    PGPASSWORD: {valueFrom: {secretKeyRef: {name: analytics, key: password}}}
  envFrom: [{secretRef: {name: lake-keys}}]
  serviceAccountName: lake-writer
keda: {enabled: true, monitoringEndpoint: "nats:8222"}
serviceMonitor: {enabled: true, labels: {release: monitoring}}
alerts: {enabled: true, labels: {release: monitoring}}
dashboard: {enabled: true}
commonLabels: {owner: data}
updateStrategy: {type: RollingUpdate, rollingUpdate: {maxUnavailable: 0}}
initContainers:
  - {name: before, image: before, securityContext: &confined {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}}
extraContainers:
  - {name: beside, image: beside, securityContext: *confined}
networkPolicy:
  enabled: true
  from: [{namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: monitoring}}}]
  egress: [{ports: [{port: 4222}]}]

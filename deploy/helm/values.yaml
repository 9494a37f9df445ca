# The worker's configuration file, key for key; see docs/configuration.md.
# The chart sets http.addr. Write secrets as ${NAME}, and give NAME under env.
config:
  nats:
    url: ""               # required
  s3:
    buckets: []           # required
  shutdown_grace: 20s     # pods get 10 seconds more

image:
  repository: arrowfeed
  tag: ""                 # the default is the chart's appVersion
  digest: ""              # wins over tag
  pullPolicy: IfNotPresent
imagePullSecrets: []

replicaCount: 2           # unused while keda.enabled
updateStrategy: {}        # of the workers' Deployment, such as {rollingUpdate: {maxUnavailable: 0}}
fullnameOverride: ""
commonLabels: {}          # for every object and pod

# By name, each a string or a reference:
#   NATS_PASSWORD: {valueFrom: {secretKeyRef: {name: nats, key: password}}}
env: {}
envFrom: []               # such as [{secretRef: {name: s3-keys}}]
extraVolumes: []          # for NATS credentials and certificates
extraVolumeMounts: []
initContainers: []        # these two are added to every kind of pod
extraContainers: []

serviceAccount:
  create: true
  name: ""
  annotations: {}         # for cloud roles, such as eks.amazonaws.com/role-arn

# Keep the memory limit a quarter above config.memory, which is 256MiB by default.
resources:
  requests: {cpu: 500m, memory: 256Mi}
  limits: {memory: 384Mi}
tmp:
  sizeLimit: 1Gi

podSecurityContext:
  runAsNonRoot: true
  runAsUser: 65532
  runAsGroup: 65532
  fsGroup: 65532
  seccompProfile: {type: RuntimeDefault}
securityContext:
  readOnlyRootFilesystem: true
  allowPrivilegeEscalation: false
  capabilities: {drop: [ALL]}

# /healthz stays up through outages, which a restart would not cure. /readyz does not.
livenessProbe:
  httpGet: {path: /healthz, port: http}
  timeoutSeconds: 5
  failureThreshold: 6
readinessProbe:
  httpGet: {path: /readyz, port: http}
  timeoutSeconds: 2

podAnnotations: {}
podLabels: {}
nodeSelector: {}
tolerations: []
affinity: {}
priorityClassName: ""
# The chart gives each constraint the workers' labelSelector.
topologySpreadConstraints:
  - {maxSkew: 1, topologyKey: kubernetes.io/hostname, whenUnsatisfiable: ScheduleAnyway}

networkPolicy:
  enabled: false
  from: []                # who may reach the pods, such as Prometheus; with none, nobody may
  egress: []              # rules for DNS, NATS, S3 and any database; with none, anything may be reached

podDisruptionBudget:
  enabled: true
  maxUnavailable: 1

# Polls for objects that no event has brought in.
backfill:
  prefixes: []            # such as [s3://landing/]
  every: 5m
  resources:              # for each prefix
    requests: {cpu: 50m, memory: 128Mi}
    limits: {memory: 1Gi}

# Keeps config.tables up to date, and runs whenever there are any.
sync:
  env: {}                 # laid over env, for what workers should not have, such as PGPASSWORD
  envFrom: []             # follows envFrom
  serviceAccountName: ""  # one that exists, for a role that may write Iceberg tables; the default is the workers'
  resources:              # for all tables together
    requests: {cpu: 100m, memory: 256Mi}
    limits: {memory: 1Gi}

keda:
  enabled: false
  monitoringEndpoint: ""  # host:port of the NATS servers' monitoring, such as nats-headless.nats:8222
  useHttps: false
  account: $G
  minReplicas: 1
  maxReplicas: 10
  eventsPerWorker: 32     # waiting or running

serviceMonitor:
  enabled: false
  interval: 30s
  labels: {}

alerts:                   # a PrometheusRule made of files/alerts.yaml and, with a sync, files/sync-alerts.yaml
  enabled: false
  labels: {}
  disabled: []            # names of alerts to leave out

dashboard:                # a ConfigMap for Grafana's sidecar
  enabled: false
  labels: {grafana_dashboard: "1"}

{{- if .Values.keda.enabled }}
{{- $keda := .Values.keda }}
{{- $stream := dig "events" "stream" "FILES" .Values.config }}
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  {{- include "arrowfeed.metadata" (dict "root" .) | nindent 2 }}
spec:
  scaleTargetRef:
    name: {{ include "arrowfeed.fullname" . }}
  minReplicaCount: {{ $keda.minReplicas }}
  maxReplicaCount: {{ $keda.maxReplicas }}
  triggers:
    {{- range list $stream (print $stream "_BACKFILL") }}
    - type: nats-jetstream
      metadata:
        natsServerMonitoringEndpoint: {{ required "keda.monitoringEndpoint is required: host:port of NATS monitoring" $keda.monitoringEndpoint | quote }}
        useHttps: {{ quote $keda.useHttps }}
        account: {{ quote $keda.account }}
        stream: {{ quote . }}
        consumer: {{ dig "events" "consumer" "arrowfeed" $.Values.config | quote }}
        lagThreshold: {{ int $keda.eventsPerWorker | quote }}
    {{- end }}
{{- end }}

{{- define "arrowfeed.port" -}}9090{{- end }}

{{/* Probes come from outside the pod, so the chart's http.addr always wins. */}}
{{- define "arrowfeed.config" -}}
{{- $_ := required "config.nats.url is required, such as nats://nats:4222" .Values.config.nats.url }}
{{- $_ = required "config.s3.buckets is required: the buckets that workers may read" (first .Values.config.s3.buckets) }}
{{- include "arrowfeed.refuseNATSSecrets" .Values.config.nats }}
{{- include "arrowfeed.refuseBucketSecrets" .Values.config.s3.per_bucket }}
{{- include "arrowfeed.refuseTableSecrets" .Values.config.tables }}
{{- include "arrowfeed.requireSharedReferences" . }}
{{- set (deepCopy .Values.config) "http" (dict "addr" (print ":" (include "arrowfeed.port" .))) | toYaml }}
{{- end }}

{{/* A worker does not start with a reference that is not set. What envFrom sets cannot be known here. */}}
{{- define "arrowfeed.requireSharedReferences" -}}
{{- range $name, $_ := (.Values.sync).env }}
{{- $shared := or (hasKey $.Values.env $name) $.Values.envFrom }}
{{- if and (not $shared) (contains (printf "${%s}" $name) (toJson $.Values.config)) }}
{{- fail (printf "config refers to ${%s}, and workers read it too; move %[1]s from sync.env to env" $name) }}
{{- end }}
{{- end }}
{{- end }}

{{/* Helm parses a duration only by adding it to a date. */}}
{{- define "arrowfeed.graceSeconds" -}}
{{- $start := toDate "2006" "2000" }}
{{- $end := mustDateModify .Values.config.shutdown_grace $start }}
{{- sub (unixEpoch $end) (unixEpoch $start) | add 10 }}
{{- end }}

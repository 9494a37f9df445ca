{{- define "arrowfeed.port" -}}9090{{- end }}

{{/* Probes come from outside the pod, so the chart's http.addr always wins. */}}
{{- define "arrowfeed.config" -}}
{{- $_ := required "config.nats.url is required, such as nats://nats:4222" .Values.config.nats.url }}
{{- $_ = required "config.s3.buckets is required: the buckets that workers may read" (first .Values.config.s3.buckets) }}
{{- include "arrowfeed.refuseSecrets" .Values.config.nats }}
{{- set (deepCopy .Values.config) "http" (dict "addr" (print ":" (include "arrowfeed.port" .))) | toYaml }}
{{- end }}

{{/* This is not in the values schema, whose errors would print the secret. */}}
{{- define "arrowfeed.refuseSecrets" -}}
{{- $cure := "would be stored in a ConfigMap; write ${NAME} in its place, and give NAME under env from a Secret" }}
{{- range $key, $value := pick . "password" "token" }}
{{- if and $value (not (regexMatch `^\$\{\w+\}$` (toString $value))) }}
{{- fail (printf "config.nats.%s %s" $key $cure) }}
{{- end }}
{{- end }}
{{- if regexMatch `[^}]@` .url }}
{{- fail (printf "the login in config.nats.url %s" $cure) }}
{{- end }}
{{- end }}

{{/* Helm parses a duration only by adding it to a date. */}}
{{- define "arrowfeed.graceSeconds" -}}
{{- $start := toDate "2006" "2000" }}
{{- $end := mustDateModify .Values.config.shutdown_grace $start }}
{{- sub (unixEpoch $end) (unixEpoch $start) | add 10 }}
{{- end }}

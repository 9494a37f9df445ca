{{- if .Values.alerts.enabled }}
{{- $release := printf "namespace=%q, job=%q" .Release.Namespace (include "arrowfeed.fullname" .) }}
{{- $group := (.Files.Get "files/alerts.yaml" | replace `job="arrowfeed"` $release | fromYaml).groups | first }}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  {{- include "arrowfeed.metadata" (dict "root" . "labels" .Values.alerts.labels) | nindent 2 }}
spec:
  groups:
    - name: {{ $group.name }}
      rules:
        {{- range $group.rules }}
        {{- if not (has .alert $.Values.alerts.disabled) }}
        {{- list . | toYaml | nindent 8 }}
        {{- end }}
        {{- end }}
{{- end }}

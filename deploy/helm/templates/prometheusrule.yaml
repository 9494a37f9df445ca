{{- if .Values.alerts.enabled }}
{{- $files := dict "" "files/alerts.yaml" }}
{{- if .Values.config.tables }}
{{- $_ := set $files "-sync" "files/sync-alerts.yaml" }}
{{- end }}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  {{- include "arrowfeed.metadata" (dict "root" . "labels" .Values.alerts.labels) | nindent 2 }}
spec:
  groups:
    {{- range $suffix, $file := $files }}
    {{- $release := printf "namespace=%q, job=%q" $.Release.Namespace (print (include "arrowfeed.fullname" $) $suffix) }}
    {{- $group := ($.Files.Get $file | replace (printf `job="arrowfeed%s"` $suffix) $release | fromYaml).groups | first }}
    {{- $rules := list }}
    {{- range $group.rules }}
    {{- if not (has .alert $.Values.alerts.disabled) }}
    {{- $rules = append $rules . }}
    {{- end }}
    {{- end }}
    - name: {{ $group.name }}
      rules:
        {{- toYaml $rules | nindent 8 }}
    {{- end }}
{{- end }}

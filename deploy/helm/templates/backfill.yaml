{{- if .Values.backfill.prefixes }}
{{- $selector := include "arrowfeed.backfillLabels" . -}}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "arrowfeed.metadata" (dict "root" . "suffix" "-backfill") | nindent 2 }}
spec:
  replicas: 1
  selector:
    matchLabels:
      {{- $selector | nindent 6 }}
  template:
    metadata:
      {{- include "arrowfeed.podMetadata" (dict "root" . "selector" $selector) | nindent 6 }}
    spec:
      {{- include "arrowfeed.podSpec" . | nindent 6 }}
      containers:
        {{- range $index, $prefix := .Values.backfill.prefixes }}
        - name: prefix-{{ $index }}
          args: {{ list "backfill" $prefix "--every" $.Values.backfill.every "--json" | toJson }}
          {{- include "arrowfeed.container" $ | nindent 10 }}
          resources:
            {{- toYaml $.Values.backfill.resources | nindent 12 }}
        {{- end }}
{{- end }}

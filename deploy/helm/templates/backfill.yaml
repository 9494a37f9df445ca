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
        {{- $port := add (include "arrowfeed.port" $) $index }}
        - name: prefix-{{ $index }}
          args: {{ list "backfill" $prefix "--every" $.Values.backfill.every "--json" "--addr" (print ":" $port) | toJson }}
          {{- include "arrowfeed.container" $ | nindent 10 }}
          ports:
            - name: http-{{ $index }}
              containerPort: {{ $port }}
          livenessProbe: {httpGet: {path: /healthz, port: {{ $port }}}, timeoutSeconds: 5, failureThreshold: 6}
          readinessProbe: {httpGet: {path: /readyz, port: {{ $port }}}, timeoutSeconds: 2}
          resources:
            {{- toYaml $.Values.backfill.resources | nindent 12 }}
        {{- end }}
        {{- include "arrowfeed.extraContainers" . | nindent 8 }}
{{- end }}

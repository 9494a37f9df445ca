{{- if .Values.config.tables }}
{{- $selector := include "arrowfeed.syncLabels" . }}
{{- $sync := .Values.sync | default dict }}

{{- /* The shared templates are given the workers' values, with the sync's own laid over them. */}}
{{- $values := deepCopy .Values }}
{{- range $name, $value := $sync.env }}
{{- $_ := set $values.env $name $value }}
{{- end }}
{{- $_ := set $values "envFrom" (concat (.Values.envFrom | default list) ($sync.envFrom | default list)) }}
{{- $_ = set $values.serviceAccount "name" ($sync.serviceAccountName | default .Values.serviceAccount.name) }}
{{- $own := dict "Values" $values "Chart" .Chart "Release" .Release -}}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "arrowfeed.metadata" (dict "root" . "suffix" "-sync") | nindent 2 }}
spec:
  replicas: 1
  {{- /* One table in trouble makes the new pod unready, and a rolling update would leave the old one running beside it. */}}
  strategy: {type: Recreate}
  selector:
    matchLabels:
      {{- $selector | nindent 6 }}
  template:
    metadata:
      {{- include "arrowfeed.podMetadata" (dict "root" . "selector" $selector) | nindent 6 }}
    spec:
      {{- include "arrowfeed.podSpec" $own | nindent 6 }}
      containers:
        - name: sync
          args: [sync, --follow]
          {{- include "arrowfeed.container" $own | nindent 10 }}
          ports:
            - name: http
              containerPort: {{ include "arrowfeed.port" . }}
          {{- pick .Values "livenessProbe" "readinessProbe" | toYaml | nindent 10 }}
          resources:
            {{- toYaml $sync.resources | nindent 12 }}
        {{- include "arrowfeed.extraContainers" . | nindent 8 }}
---
{{ include "arrowfeed.service" (dict "root" . "suffix" "-sync" "selector" $selector) }}
{{- end }}

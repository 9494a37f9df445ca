{{- include "arrowfeed.requireMemoryWithinLimit" . }}
{{- $selector := include "arrowfeed.workerLabels" . -}}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "arrowfeed.metadata" (dict "root" .) | nindent 2 }}
spec:
  {{- if not .Values.keda.enabled }}
  replicas: {{ .Values.replicaCount }}
  {{- end }}
  {{- with .Values.updateStrategy }}
  strategy: {{ toJson . }}
  {{- end }}
  selector:
    matchLabels:
      {{- $selector | nindent 6 }}
  template:
    metadata:
      {{- include "arrowfeed.podMetadata" (dict "root" . "selector" $selector) | nindent 6 }}
    spec:
      {{- include "arrowfeed.podSpec" . | nindent 6 }}
      terminationGracePeriodSeconds: {{ include "arrowfeed.graceSeconds" . }}
      {{- with .Values.topologySpreadConstraints }}
      topologySpreadConstraints:
        {{- range . }}
        - {{ merge (deepCopy .) (dict "labelSelector" (dict "matchLabels" (fromYaml $selector))) | toJson }}
        {{- end }}
      {{- end }}
      containers:
        - name: worker
          args: [run]
          {{- include "arrowfeed.container" . | nindent 10 }}
          ports:
            - name: http
              containerPort: {{ include "arrowfeed.port" . }}
          {{- pick .Values "livenessProbe" "readinessProbe" "resources" | toYaml | nindent 10 }}
        {{- include "arrowfeed.extraContainers" . | nindent 8 }}

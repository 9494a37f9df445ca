apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "arrowfeed.metadata" (dict "root" .) | nindent 2 }}
data:
  config.yaml: |
    {{- include "arrowfeed.config" . | nindent 4 }}

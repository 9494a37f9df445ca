{{/* Takes root, a selector, and optionally a suffix. Prometheus takes the Service's name for the job's. */}}
{{- define "arrowfeed.service" -}}
apiVersion: v1
kind: Service
metadata:
  {{- include "arrowfeed.metadata" . | nindent 2 }}
spec:
  {{- /* It exists to be scraped, and metrics matter most when a pod is not ready. */}}
  clusterIP: None
  publishNotReadyAddresses: true
  selector:
    {{- .selector | nindent 4 }}
  ports:
    - name: http
      port: {{ include "arrowfeed.port" .root }}
      targetPort: http
{{- end }}

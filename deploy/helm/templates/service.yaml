apiVersion: v1
kind: Service
metadata:
  {{- include "arrowfeed.metadata" (dict "root" .) | nindent 2 }}
spec:
  {{- /* It exists to be scraped, and metrics matter most when a worker is not ready. */}}
  clusterIP: None
  publishNotReadyAddresses: true
  selector:
    {{- include "arrowfeed.workerLabels" . | nindent 4 }}
  ports:
    - name: http
      port: {{ include "arrowfeed.port" . }}
      targetPort: http

{{- if .Values.serviceAccount.create }}
apiVersion: v1
kind: ServiceAccount
metadata:
  {{- $metadata := include "arrowfeed.metadata" (dict "root" .) | fromYaml }}
  {{- $_ := set $metadata "name" (include "arrowfeed.serviceAccountName" .) }}
  {{- merge $metadata (pick .Values.serviceAccount "annotations") | toYaml | nindent 2 }}
{{- end }}

{{- if (.Values.networkPolicy).enabled }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "arrowfeed.metadata" (dict "root" .) | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "arrowfeed.releaseLabels" . | nindent 6 }}
  policyTypes: {{ .Values.networkPolicy.egress | empty | ternary "[Ingress]" "[Ingress, Egress]" }}
  {{- with .Values.networkPolicy.from }}
  ingress: [{from: {{ toJson . }}}]
  {{- end }}
  {{- with .Values.networkPolicy.egress }}
  egress: {{ toJson . }}
  {{- end }}
{{- end }}

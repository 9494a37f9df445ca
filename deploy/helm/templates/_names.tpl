{{/* Short enough to leave room for suffixes. */}}
{{- define "arrowfeed.fullname" -}}
{{- $name := ternary .Release.Name (printf "%s-%s" .Release.Name .Chart.Name) (contains .Chart.Name .Release.Name) }}
{{- .Values.fullnameOverride | default $name | trunc 53 | trimSuffix "-" }}
{{- end }}

{{- define "arrowfeed.serviceAccountName" -}}
{{- .Values.serviceAccount.name | default (ternary (include "arrowfeed.fullname" .) "default" .Values.serviceAccount.create) }}
{{- end }}

{{- define "arrowfeed.releaseLabels" -}}
app.kubernetes.io/name: {{ .Chart.Name }}
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "arrowfeed.workerLabels" -}}
{{ include "arrowfeed.releaseLabels" . }}
app.kubernetes.io/component: worker
{{- end }}

{{- define "arrowfeed.backfillLabels" -}}
{{ include "arrowfeed.releaseLabels" . }}
app.kubernetes.io/component: backfill
{{- end }}

{{- define "arrowfeed.syncLabels" -}}
{{ include "arrowfeed.releaseLabels" . }}
app.kubernetes.io/component: sync
{{- end }}

{{/* Takes root, and optionally a suffix for the name and more labels. */}}
{{- define "arrowfeed.metadata" -}}
name: {{ include "arrowfeed.fullname" .root }}{{ .suffix }}
namespace: {{ .root.Release.Namespace | quote }}
labels:
  {{- include "arrowfeed.releaseLabels" .root | nindent 2 }}
  app.kubernetes.io/version: {{ .root.Chart.AppVersion | quote }}
  app.kubernetes.io/managed-by: {{ .root.Release.Service }}
  {{- with merge (deepCopy (.labels | default dict)) (.root.Values.commonLabels | default dict) }}
  {{- toYaml . | nindent 2 }}
  {{- end }}
{{- end }}

{{/* What worker, backfill and sync pods share. */}}

{{- define "arrowfeed.podMetadata" -}}
annotations:
  checksum/config: {{ include "arrowfeed.config" .root | sha256sum | quote }}
  {{- with .root.Values.podAnnotations }}
  {{- toYaml . | nindent 2 }}
  {{- end }}
labels:
  {{- merge (fromYaml .selector) .root.Values.podLabels (.root.Values.commonLabels | default dict) | toYaml | nindent 2 }}
{{- end }}

{{- define "arrowfeed.podSpec" -}}
serviceAccountName: {{ include "arrowfeed.serviceAccountName" . }}
automountServiceAccountToken: false
enableServiceLinks: false
securityContext:
  {{- toYaml .Values.podSecurityContext | nindent 2 }}
{{- range $key, $value := pick .Values "imagePullSecrets" "nodeSelector" "tolerations" "affinity" "priorityClassName" "initContainers" }}
{{- if $value }}
{{ dict $key $value | toYaml }}
{{- end }}
{{- end }}
volumes:
  - name: config
    configMap:
      name: {{ include "arrowfeed.fullname" . }}
  - name: tmp
    emptyDir:
      {{- toYaml .Values.tmp | nindent 6 }}
  {{- with .Values.extraVolumes }}
  {{- toYaml . | nindent 2 }}
  {{- end }}
{{- end }}

{{- define "arrowfeed.container" -}}
{{- with .Values.image -}}
image: "{{ .repository }}{{ if .digest }}@{{ .digest }}{{ else }}:{{ .tag | default $.Chart.AppVersion }}{{ end }}"
imagePullPolicy: {{ .pullPolicy }}
{{- end }}
terminationMessagePolicy: FallbackToLogsOnError
securityContext:
  {{- toYaml .Values.securityContext | nindent 2 }}
env:
  - name: ARROWFEED_CONFIG
    value: /etc/arrowfeed/config.yaml
  {{- range $name, $value := .Values.env }}
  - name: {{ $name | quote }}
    {{- kindIs "string" $value | ternary (dict "value" $value) $value | toYaml | nindent 4 }}
  {{- end }}
{{- with .Values.envFrom }}
envFrom:
  {{- toYaml . | nindent 2 }}
{{- end }}
volumeMounts:
  - {name: config, mountPath: /etc/arrowfeed, readOnly: true}
  - {name: tmp, mountPath: /tmp}
  {{- with .Values.extraVolumeMounts }}
  {{- toYaml . | nindent 2 }}
  {{- end }}
{{- end }}

{{- define "arrowfeed.extraContainers" -}}
{{- with .Values.extraContainers }}
{{- toYaml . }}
{{- end }}
{{- end }}

{{/* These are not in the values schema, whose errors would print the secret. */}}

{{- define "arrowfeed.refuseSecret" -}}
{{- fail (printf "%s would be stored in a ConfigMap; write ${NAME} in its place, and give NAME under env from a Secret" .) }}
{{- end }}

{{- define "arrowfeed.refuseNATSSecrets" -}}
{{- range $key, $value := pick . "password" "token" }}
{{- if and $value (not (regexMatch `^\$\{\w+\}$` (toString $value))) }}
{{- include "arrowfeed.refuseSecret" (print "config.nats." $key) }}
{{- end }}
{{- end }}
{{- if regexMatch `[^}]@` .url }}
{{- include "arrowfeed.refuseSecret" "the login in config.nats.url" }}
{{- end }}
{{- end }}

{{- define "arrowfeed.refuseBucketSecrets" -}}
{{- range $index, $bucket := . }}
{{- if and $bucket.sse_c_key (not (regexMatch `^\$\{\w+\}$` (toString $bucket.sse_c_key))) }}
{{- include "arrowfeed.refuseSecret" (printf "config.s3.per_bucket[%d].sse_c_key" $index) }}
{{- end }}
{{- end }}
{{- end }}

{{- define "arrowfeed.refuseTableSecrets" -}}
{{- range $index, $table := . }}
{{- if include "arrowfeed.holdsSecret" $table.to }}
{{- include "arrowfeed.refuseSecret" (printf "the password or secret in config.tables[%d].to" $index) }}
{{- end }}
{{- range $number, $property := $table.properties }}
{{- if include "arrowfeed.holdsSecret" $property }}
{{- include "arrowfeed.refuseSecret" (printf "the secret in config.tables[%d].properties[%d]" $index $number) }}
{{- end }}
{{- end }}
{{- end }}
{{- end }}

{{/*
Takes an address or a NAME=VALUE, and gives some text if it has a password, or a value under a secret's name,
that does not end in a reference. So "id:${SECRET}" and "Bearer ${TOKEN}" pass.
*/}}
{{- define "arrowfeed.holdsSecret" -}}
{{- $marked := regexReplaceAllLiteral `\$\{\w+\}` (replace "$${" "x" .) "\x00" }}
{{- $password := `//[^/:]*:[^?]*[^?\x00]@` }}
{{- $name := `(?i)(^|[?&])[^=?&]*((password|passwd|secret|credential|authorization|connection-string)[^=?&]*|(token|[-_.]key|apikey)(\.[^=?&]*)?)` }}
{{- $value := `=[^&]*[^&\x00](&|$)` }}
{{- if or (regexMatch $password $marked) (regexMatch (print $name $value) $marked) }}yes{{ end }}
{{- end }}

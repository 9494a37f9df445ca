{{/* Reads 384Mi as Kubernetes writes it, and 256MiB or 1GB as the configuration does. It is 0 for anything else, such as a reference. */}}
{{- define "arrowfeed.bytes" -}}
{{- $text := kindIs "string" . | ternary . (. | int64 | toString) | toString | lower | nospace }}
{{- $units := dict "" 1 "k" 1e3 "m" 1e6 "g" 1e9 "t" 1e12 "ki" 1024 "mi" 1048576 "gi" 1073741824 "ti" 1099511627776 }}
{{- $number := regexFind `^[0-9.]+` $text }}
{{- $unit := trimPrefix $number $text | trimSuffix "b" }}
{{- mulf ($number | default 0) (get $units $unit | default 0) | int64 }}
{{- end }}

{{- define "arrowfeed.requireMemoryWithinLimit" -}}
{{- $memory := .Values.config.memory | default "256MiB" }}
{{- $limit := dig "limits" "memory" 0 (.Values.resources | default dict) }}
{{- $room := include "arrowfeed.bytes" $limit | int64 }}
{{- if and $room (gt (include "arrowfeed.bytes" $memory | int64) $room) }}
{{- fail (printf "config.memory, %v, is above resources.limits.memory, %v; make the limit at least a quarter more than it" $memory $limit) }}
{{- end }}
{{- end }}

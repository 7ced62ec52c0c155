{{/* Short enough for the longest suffix, and for the hash that a StatefulSet adds to a label. */}}
{{- define "cardtable.name" -}}
{{- $usual := ternary .Release.Name (printf "%s-cardtable" .Release.Name) (contains "cardtable" .Release.Name) -}}
{{- $name := .Values.fullnameOverride | default $usual -}}
{{- if gt (len $name) 46 -}}
{{- $name = printf "%s-%s" (trunc 39 $name) (sha256sum $name | trunc 6) -}}
{{- end -}}
{{- $name -}}
{{- end }}

{{/* This and the next take (list $ COMPONENT). */}}
{{- define "cardtable.selector" -}}
app.kubernetes.io/name: cardtable
app.kubernetes.io/instance: {{ (first .).Release.Name | quote }}
app.kubernetes.io/component: {{ last . }}
{{- end }}

{{- define "cardtable.labels" -}}
{{- $root := first . -}}
{{ include "cardtable.selector" . }}
app.kubernetes.io/version: {{ $root.Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ $root.Release.Service }}
helm.sh/chart: {{ printf "%s-%s" $root.Chart.Name $root.Chart.Version | replace "+" "_" }}
{{- end }}

{{/* Takes (list $ COMPONENT SUFFIX). More labels may follow it. */}}
{{- define "cardtable.metadata" -}}
name: {{ include "cardtable.name" (first .) }}{{ last . }}
namespace: {{ (first .).Release.Namespace | quote }}
labels:
  {{- include "cardtable.labels" (initial .) | nindent 2 }}
{{- end }}

{{- define "cardtable.containerSecurity" -}}
runAsNonRoot: true
readOnlyRootFilesystem: true
allowPrivilegeEscalation: false
capabilities: {drop: [ALL]}
seccompProfile: {type: RuntimeDefault}
{{- end }}

{{/* Takes (list VARIABLE SECRET KEY). */}}
{{- define "cardtable.secretVariable" -}}
- name: {{ index . 0 }}
  valueFrom:
    secretKeyRef: {name: {{ index . 1 | quote }}, key: {{ index . 2 | quote }}}
{{- end }}

{{/* Takes (list $ VARIABLE). */}}
{{- define "cardtable.bundledPassword" -}}
{{- $bundled := (first .).Values.redis.bundled -}}
{{- $secret := $bundled.existingSecret | default (printf "%s-redis" (include "cardtable.name" (first .))) -}}
{{- $key := empty $bundled.existingSecret | ternary "redis-password" $bundled.existingSecretKey -}}
{{- include "cardtable.secretVariable" (list (last .) $secret $key) -}}
{{- end }}

{{/* Takes (list $ COMPONENT SUFFIX KEY). The value is made once, and read back at each upgrade. */}}
{{- define "cardtable.generatedSecret" -}}
{{- $root := first . -}}
{{- $name := print (include "cardtable.name" $root) (index . 2) -}}
{{- $stored := lookup "v1" "Secret" $root.Release.Namespace $name | dig "data" (last .) "" -}}
apiVersion: v1
kind: Secret
metadata:
  {{- include "cardtable.metadata" (initial .) | nindent 2 }}
data:
  {{ last . }}: {{ $stored | default (randAlphaNum 40 | b64enc) | quote }}
{{- end }}

{{- define "cardtable.image" -}}
{{- with .Values.image -}}
image: "{{ .repository }}{{ if .digest }}@{{ .digest }}{{ else }}:{{ .tag | default $.Chart.AppVersion }}{{ end }}"
imagePullPolicy: {{ .pullPolicy }}
{{- end }}
{{- end }}

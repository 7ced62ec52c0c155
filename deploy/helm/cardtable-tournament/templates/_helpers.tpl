{{- define "tournament.selector" -}}
app.kubernetes.io/name: cardtable-tournament
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "tournament.metadata" -}}
namespace: {{ .Release.Namespace | quote }}
labels:
  {{- include "tournament.selector" . | nindent 2 }}
  app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}

{{/* A Job cannot be changed, so each upgrade makes a new one, which resumes. */}}
{{- define "tournament.job" -}}
{{ .Release.Name }}-{{ .Release.Revision }}
{{- end }}

{{- define "tournament.image" -}}
{{- with .Values.image -}}
image: "{{ .repository }}{{ if .digest }}@{{ .digest }}{{ else }}:{{ .tag | default $.Chart.AppVersion }}{{ end }}"
imagePullPolicy: {{ .pullPolicy }}
{{- end }}
{{- end }}

{{/* The results' access mode. A claim's cannot be changed, so one that exists decides. */}}
{{- define "tournament.accessMode" -}}
{{- $results := .Values.results -}}
{{- $name := $results.existingClaim | default (print .Release.Name "-tournament") -}}
{{- $claim := lookup "v1" "PersistentVolumeClaim" .Release.Namespace $name -}}
{{- $modes := dig "spec" "accessModes" list $claim -}}
{{- $delete := printf "kubectl -n %s delete pvc %s" .Release.Namespace $name -}}
{{- if and $modes $results.accessMode (not (has $results.accessMode $modes)) -}}
{{- fail (printf "the claim %s is %s, which cannot be changed. Leave out results.accessMode, or copy the results out and run: %s" $name (first $modes) $delete) -}}
{{- end -}}
{{- $isShared := has "ReadWriteMany" $modes -}}
{{- if and $isShared (not $results.accessMode) (not $results.existingClaim) (ne (dig "status" "phase" "" $claim) "Bound") -}}
{{- fail (printf "the claim %s asks for ReadWriteMany and has got no volume. Set results.accessMode=ReadWriteMany to go on waiting, or run: %s" $name $delete) -}}
{{- end -}}
{{- $results.accessMode | default (ternary "ReadWriteMany" "ReadWriteOnce" $isShared) -}}
{{- end }}

{{/* The working folder's files, as JSON, by their paths. */}}
{{- define "tournament.files" -}}
{{- $config := required "config is needed: --set-file config=tournament.toml" .Values.config -}}
{{- $files := merge (dict "tournament.toml" $config) .Values.files -}}
{{- range $entry, $own := .Values.entries -}}
{{- range $name, $text := $own -}}
{{- $_ := set $files (printf "entries/%s/%s" $entry $name) $text -}}
{{- end -}}
{{- end -}}
{{- toJson $files -}}
{{- end }}

{{/* A path as a ConfigMap's key, which can hold no slash. */}}
{{- define "tournament.key" -}}
{{ contains "/" . | ternary (sha1sum .) . }}
{{- end }}

{{- $name := print .Release.Name "-tournament" }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ $name }}
  {{- include "tournament.metadata" . | nindent 2 }}
data:
  {{- range $path, $text := include "tournament.files" . | fromJson }}
  {{ include "tournament.key" $path | quote }}: {{ toJson $text }}
  {{- end }}
{{- if not .Values.existingSecret }}
---
# It stays with the results, which no other secret can resume.
apiVersion: v1
kind: Secret
metadata:
  name: {{ $name }}
  {{- include "tournament.metadata" . | nindent 2 }}
  annotations: {helm.sh/resource-policy: keep}
data:
  {{- $stored := lookup "v1" "Secret" .Release.Namespace $name | dig "data" "secret" "" }}
  secret: {{ $stored | default (randAlphaNum 40 | b64enc) | quote }}
{{- end }}
{{- with .Values.results }}
{{- if not .existingClaim }}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: {{ $name }}
  {{- include "tournament.metadata" $ | nindent 2 }}
  annotations: {helm.sh/resource-policy: keep}
spec:
  accessModes: [{{ include "tournament.accessMode" $ }}]
  {{- with .storageClass }}
  storageClassName: {{ quote . }}
  {{- end }}
  resources:
    requests: {storage: {{ quote .storage }}}
{{- end }}
{{- end }}

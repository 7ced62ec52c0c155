{{- if and .Values.apiKeys.enabled (not .Values.apiKeys.existingSecret) }}
{{ include "cardtable.generatedSecret" (list $ "server" "-api-keys" "api-keys") }}
{{- end }}
{{- if not (or .Values.redis.external.existingSecret .Values.redis.bundled.existingSecret) }}
---
{{ include "cardtable.generatedSecret" (list $ "redis" "-redis" "redis-password") }}
{{- end }}

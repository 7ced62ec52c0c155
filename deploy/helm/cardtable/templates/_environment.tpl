{{- define "cardtable.apiKeys" -}}
{{- $keys := .Values.apiKeys -}}
{{- $secret := $keys.existingSecret | default (printf "%s-api-keys" (include "cardtable.name" .)) -}}
{{- $key := empty $keys.existingSecret | ternary "api-keys" $keys.existingSecretKey -}}
{{- include "cardtable.secretVariable" (list "CARDTABLE_API_KEYS" $secret $key) -}}
{{- end }}

{{/* The server's variables. None may be empty, or it would not start. */}}
{{- define "cardtable.environment" -}}
{{- $name := include "cardtable.name" . -}}
{{- range $flag, $value := .Values.settings }}
- name: CARDTABLE_{{ $flag | upper | replace "-" "_" }}
  {{- /* Printed as it is, a million would be 1e+06. */}}
  value: {{ kindIs "string" $value | ternary $value (toJson $value) | quote }}
{{- end }}
- {name: CARDTABLE_METRICS_PORT, value: "9090"}
{{- if .Values.apiKeys.enabled }}
{{ include "cardtable.apiKeys" . }}
{{- end }}

{{- with .Values.backendWebhooks }}
{{- if .existingSecret }}
{{ include "cardtable.secretVariable" (list "CARDTABLE_BACKEND_WEBHOOK_SECRETS" .existingSecret .existingSecretKey) }}
{{- else if index $.Values.settings "backend-webhooks" }}
{{- fail "settings.backend-webhooks needs backendWebhooks.existingSecret" }}
{{- end }}
{{- end }}

{{- if (.Values.backendKeys).existingSecret }}
- {name: CARDTABLE_BACKEND_KEYS_FILE, value: /etc/cardtable/backends/keys}
{{- end }}

{{- with .Values.redis.external }}
{{- if .existingSecret }}
{{ include "cardtable.secretVariable" (list "CARDTABLE_REDIS_URL" .existingSecret .urlKey) }}
{{- if .passwordKey }}
{{ include "cardtable.secretVariable" (list "CARDTABLE_REDIS_PASSWORD" .existingSecret .passwordKey) }}
{{- end }}
{{- if .sentinelPasswordKey }}
{{ include "cardtable.secretVariable" (list "CARDTABLE_REDIS_SENTINEL_PASSWORD" .existingSecret .sentinelPasswordKey) }}
{{- end }}
{{- if .caCertKey }}
- {name: CARDTABLE_REDIS_CA_CERT, value: /etc/cardtable/redis/ca.crt}
{{- end }}
{{- if .clientCertKey }}
- {name: CARDTABLE_REDIS_CLIENT_CERT, value: /etc/cardtable/redis/tls.crt}
{{- end }}
{{- if .clientKeyKey }}
- {name: CARDTABLE_REDIS_CLIENT_KEY, value: /etc/cardtable/redis/tls.key}
{{- end }}
{{- else }}
{{- if or .passwordKey .sentinelPasswordKey .caCertKey .clientCertKey .clientKeyKey }}
{{- fail "redis.external names keys, so it needs redis.external.existingSecret" }}
{{- end }}
{{- if int (index $.Values.settings "redis-wait-replicas") }}
{{- fail "settings.redis-wait-replicas needs redis.external: the bundled Redis has no replicas" }}
{{- end }}
- {name: CARDTABLE_REDIS_URL, value: "redis://{{ $name }}-redis:6379"}
{{ include "cardtable.bundledPassword" (list $ "CARDTABLE_REDIS_PASSWORD") }}
{{- end }}
{{- end }}

{{- if .Values.tls.existingSecret }}
- {name: CARDTABLE_TLS_CERT, value: /etc/cardtable/tls/tls.crt}
- {name: CARDTABLE_TLS_KEY, value: /etc/cardtable/tls/tls.key}
{{- end }}
{{- with .Values.extraEnv }}
{{ toYaml . }}
{{- end }}
{{- end }}

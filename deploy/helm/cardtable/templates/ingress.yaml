{{- with .Values.ingress }}
{{- if and .http.enabled .grpc.enabled .http.host (eq .http.host .grpc.host) }}
{{- fail "ingress.http.host and ingress.grpc.host must differ" }}
{{- end }}
{{- end }}
{{- range $port := list "http" "grpc" }}
{{- with index $.Values.ingress $port }}
{{- if .enabled }}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  {{- include "cardtable.metadata" (list $ "server" (print "-" $port)) | nindent 2 }}
  annotations: {{ toJson .annotations }}
spec:
  {{- with .className }}
  ingressClassName: {{ quote . }}
  {{- end }}
  {{- if .tlsSecret }}
  tls:
    - {hosts: [{{ quote .host }}], secretName: {{ quote .tlsSecret }}}
  {{- end }}
  rules:
    - host: {{ required (printf "ingress.%s.host is needed" $port) .host | quote }}
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service: {name: {{ include "cardtable.name" $ }}, port: {name: {{ $port }}}}
{{- end }}
{{- end }}
{{- end }}

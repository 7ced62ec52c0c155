{{- if .Values.networkPolicy.enabled }}
{{- $server := include "cardtable.selector" (list $ "server") | fromYaml | toJson }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "cardtable.metadata" (list $ "server" "") | nindent 2 }}
spec:
  podSelector:
    matchLabels: {{ $server }}
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector:
            matchLabels: {{ include "cardtable.selector" (list $ "test") | fromYaml | toJson }}
      ports: [{port: 8080}]
    {{- /* A rule with nobody in it would admit everybody. */}}
    {{- with .Values.networkPolicy.from }}
    - from: {{ toJson . }}
      ports: [{port: 8080}, {port: 50051}, {port: 9090}]
    {{- end }}
{{- if not .Values.redis.external.existingSecret }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "cardtable.metadata" (list $ "redis" "-redis") | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "cardtable.selector" (list $ "redis") | nindent 6 }}
  policyTypes: [Ingress, Egress]
  ingress:
    - from:
        - podSelector:
            matchLabels: {{ $server }}
      ports: [{port: 6379}]
{{- end }}
{{- end }}

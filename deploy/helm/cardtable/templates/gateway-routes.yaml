{{- $name := include "cardtable.name" . }}
{{- $http := dig "gateway" "http" dict .Values.AsMap }}
{{- $grpc := dig "gateway" "grpc" dict .Values.AsMap }}
{{- if and $http.enabled $grpc.enabled $http.host (eq $http.host $grpc.host) }}
{{- fail "gateway.http.host and gateway.grpc.host must differ" }}
{{- end }}
{{- range $port, $route := dict "http" $http "grpc" $grpc }}
{{- if $route.enabled }}
{{- if not $route.parentRefs }}
{{- fail (printf "gateway.%s.parentRefs is needed, to name your Gateway" $port) }}
{{- end }}
---
apiVersion: gateway.networking.k8s.io/v1
kind: {{ upper $port }}Route
metadata:
  {{- include "cardtable.metadata" (list $ "server" (print "-" $port)) | nindent 2 }}
  annotations: {{ toJson $route.annotations }}
spec:
  parentRefs: {{ toJson $route.parentRefs }}
  hostnames: [{{ required (printf "gateway.%s.host is needed" $port) $route.host | quote }}]
  rules:
    - backendRefs: [{name: {{ $name }}, port: {{ eq $port "grpc" | ternary 50051 8080 }}}]
      {{- with $route.requestTimeout }}
      timeouts: {request: {{ quote . }}}
      {{- end }}
{{- $connections := int $.Values.gateway.envoyConnections }}
{{- if and $connections ($.Capabilities.APIVersions.Has "gateway.envoyproxy.io/v1alpha1") }}
---
apiVersion: gateway.envoyproxy.io/v1alpha1
kind: BackendTrafficPolicy
metadata:
  {{- include "cardtable.metadata" (list $ "server" (print "-" $port)) | nindent 2 }}
spec:
  targetRefs:
    - {group: gateway.networking.k8s.io, kind: {{ upper $port }}Route, name: {{ $name }}-{{ $port }}}
  # Every watch and socket counts against these for as long as it is open.
  circuitBreaker:
    maxConnections: {{ $connections }}
    maxParallelRequests: {{ $connections }}
    maxPendingRequests: {{ $connections }}
  timeout:
    http: {requestTimeout: 0s}
{{- end }}
{{- end }}
{{- end }}

{{- $selector := include "cardtable.selector" (list $ "server") | fromYaml }}
{{- $scheme := empty .Values.tls.existingSecret | ternary "HTTP" "HTTPS" }}
{{- $redis := .Values.redis.external }}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "cardtable.metadata" (list $ "server" "") | nindent 2 }}
spec:
  {{- if not .Values.autoscaling.enabled }}
  replicas: {{ .Values.replicaCount }}
  {{- end }}
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 25%}
  selector:
    matchLabels: {{ toJson $selector }}
  template:
    metadata:
      labels: {{ merge (dict) $selector .Values.podLabels | toJson }}
      annotations: {{ toJson .Values.podAnnotations }}
    spec:
      # Kubernetes would add variables that start with CARDTABLE_, as the settings do.
      enableServiceLinks: false
      automountServiceAccountToken: false
      {{- $drain := index .Values.settings "drain-delay-seconds" | default 0 }}
      {{- $grace := index .Values.settings "shutdown-grace-seconds" | default 20 }}
      terminationGracePeriodSeconds: {{ addf $drain $grace 5 | ceil | int }}
      {{- range $field := list "imagePullSecrets" "priorityClassName" "nodeSelector" "tolerations" "affinity" }}
      {{- with index $.Values $field }}
      {{ $field }}: {{ toJson . }}
      {{- end }}
      {{- end }}
      topologySpreadConstraints:
        {{- range .Values.topologySpreadConstraints }}
        - {{ merge (dict) . (dict "labelSelector" (dict "matchLabels" $selector)) | toJson }}
        {{- end }}
      containers:
        - name: cardtable
          {{- include "cardtable.image" . | nindent 10 }}
          args: [serve]
          env:
            {{- include "cardtable.environment" . | trim | nindent 12 }}
          ports:
            - {name: http, containerPort: 8080}
            - {name: grpc, containerPort: 50051}
            - {name: metrics, containerPort: 9090}
          {{- $probes := required "probes is missing: in place of --reuse-values, use --reset-then-reuse-values" .Values.probes }}
          {{- range $probe, $path := dict "startup" "/healthz" "liveness" "/healthz" "readiness" "/readyz" }}
          {{ $probe }}Probe:
            httpGet: {path: {{ $path }}, port: http, scheme: {{ $scheme }}}
            {{- with index $probes $probe }}{{ toYaml . | nindent 12 }}{{ end }}
          {{- end }}
          resources: {{ toJson .Values.resources }}
          securityContext:
            {{- include "cardtable.containerSecurity" . | nindent 12 }}
          terminationMessagePolicy: FallbackToLogsOnError
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
            {{- if (.Values.backendKeys).existingSecret }}
            - {name: backend-keys, mountPath: /etc/cardtable/backends, readOnly: true}
            {{- end }}
            {{- if .Values.tls.existingSecret }}
            - {name: tls, mountPath: /etc/cardtable/tls, readOnly: true}
            {{- end }}
            {{- if or $redis.caCertKey $redis.clientCertKey $redis.clientKeyKey }}
            - {name: redis-ca, mountPath: /etc/cardtable/redis, readOnly: true}
            {{- end }}
      volumes:
        - name: tmp
          emptyDir: {sizeLimit: 128Mi}
        {{- with (.Values.backendKeys).existingSecret }}
        - name: backend-keys
          secret:
            secretName: {{ quote . }}
            items:
              - {key: {{ $.Values.backendKeys.existingSecretKey | default "backend-keys" | quote }}, path: keys}
        {{- end }}
        {{- with .Values.tls.existingSecret }}
        - name: tls
          secret: {secretName: {{ quote . }}}
        {{- end }}
        {{- if or $redis.caCertKey $redis.clientCertKey $redis.clientKeyKey }}
        - name: redis-ca
          secret:
            secretName: {{ quote $redis.existingSecret }}
            items:
              {{- range $path, $key := dict "ca.crt" $redis.caCertKey "tls.crt" $redis.clientCertKey "tls.key" $redis.clientKeyKey }}
              {{- if $key }}
              - {key: {{ quote $key }}, path: {{ $path }}}
              {{- end }}
              {{- end }}
        {{- end }}

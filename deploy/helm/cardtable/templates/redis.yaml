{{- if not .Values.redis.external.existingSecret }}
{{- $redis := .Values.redis.bundled }}
{{- $selector := include "cardtable.selector" (list $ "redis") | fromYaml | toJson }}
apiVersion: v1
kind: Service
metadata:
  {{- include "cardtable.metadata" (list $ "redis" "-redis") | nindent 2 }}
spec:
  # There is no other pod to send calls to, so a failed probe must not take this one away.
  publishNotReadyAddresses: true
  selector: {{ $selector }}
  ports:
    - {name: redis, port: 6379, targetPort: redis}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  {{- include "cardtable.metadata" (list $ "redis" "-redis") | nindent 2 }}
spec:
  serviceName: {{ include "cardtable.name" . }}-redis
  replicas: 1
  selector:
    matchLabels: {{ $selector }}
  template:
    metadata:
      # No version here, so that a new release of cardtable does not restart Redis.
      labels: {{ $selector }}
    spec:
      enableServiceLinks: false
      automountServiceAccountToken: false
      securityContext: {{ toJson $redis.podSecurityContext }}
      imagePullSecrets: {{ toJson .Values.imagePullSecrets }}
      {{- with .Values.priorityClassName }}
      priorityClassName: {{ quote . }}
      {{- end }}
      nodeSelector: {{ toJson $redis.nodeSelector }}
      tolerations: {{ toJson $redis.tolerations }}
      containers:
        - name: redis
          image: {{ quote $redis.image }}
          command: [redis-server]
          args: [
            --dir, /data,
            --save, "",
            --appendonly, "yes",
            --appendfsync, always,
            --maxmemory, {{ quote $redis.maxmemory }},
            --maxmemory-policy, noeviction,
            --list-compress-depth, "1",
            --requirepass, $(REDISCLI_AUTH)]
          env:
            {{- include "cardtable.bundledPassword" (list $ "REDISCLI_AUTH") | nindent 12 }}
          ports:
            - {name: redis, containerPort: 6379}
          # The port is open while Redis loads its file, so a long load is not cut short.
          livenessProbe:
            tcpSocket: {port: redis}
            timeoutSeconds: 10
            failureThreshold: 6
          readinessProbe:
            tcpSocket: {port: redis}
            periodSeconds: 3
            timeoutSeconds: 10
          resources: {{ toJson $redis.resources }}
          securityContext:
            {{- include "cardtable.containerSecurity" . | nindent 12 }}
          volumeMounts:
            - {name: data, mountPath: /data}
  volumeClaimTemplates:
    - apiVersion: v1
      kind: PersistentVolumeClaim
      metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        {{- with $redis.storageClass }}
        storageClassName: {{ quote . }}
        {{- end }}
        resources:
          requests: {storage: {{ quote $redis.storage }}}
{{- end }}

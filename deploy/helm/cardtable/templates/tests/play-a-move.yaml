apiVersion: v1
kind: Pod
metadata:
  {{- include "cardtable.metadata" (list $ "test" "-test") | nindent 2 }}
  annotations:
    helm.sh/hook: test
    # A pod that passed is kept too, so that `helm test --logs` can read it.
    helm.sh/hook-delete-policy: before-hook-creation
spec:
  restartPolicy: Never
  enableServiceLinks: false
  automountServiceAccountToken: false
  {{- range $field := list "imagePullSecrets" "nodeSelector" "tolerations" }}
  {{- with index $.Values $field }}
  {{ $field }}: {{ toJson . }}
  {{- end }}
  {{- end }}
  containers:
    - name: play-a-move
      {{- include "cardtable.image" . | nindent 6 }}
      command:
        - python3
        - -c
        - |
          {{- .Files.Get "files/play_a_move.py" | trim | nindent 10 }}
      env:
        - name: SERVER_URL
          value: {{ empty .Values.tls.existingSecret | ternary "http" "https" }}://{{ include "cardtable.name" . }}:8080
        {{- if .Values.apiKeys.enabled }}
        {{- include "cardtable.apiKeys" . | nindent 8 }}
        {{- else if .Values.backendKeys.existingSecret }}
        {{- with .Values.backendKeys }}
        {{- include "cardtable.secretVariable" (list "BACKEND_KEYS" .existingSecret .existingSecretKey) | nindent 8 }}
        {{- end }}
        {{- end }}
      resources:
        requests: {cpu: 50m, memory: 64Mi}
        limits: {memory: 256Mi}
      securityContext:
        {{- include "cardtable.containerSecurity" . | nindent 8 }}
      terminationMessagePolicy: FallbackToLogsOnError

{{- $name := print .Release.Name "-tournament" }}
{{- $selector := include "tournament.selector" . | fromYaml }}
{{- $affinity := deepCopy (.Values.affinity | default dict) }}
{{- if eq (include "tournament.accessMode" .) "ReadWriteOnce" }}
{{- $together := dict "topologyKey" "kubernetes.io/hostname" "labelSelector" (dict "matchLabels" $selector) }}
{{- $affinity = merge $affinity (dict "podAffinity" (dict "requiredDuringSchedulingIgnoredDuringExecution" (list $together))) }}
{{- end }}
apiVersion: batch/v1
kind: Job
metadata:
  name: {{ include "tournament.job" . }}
  {{- include "tournament.metadata" . | nindent 2 }}
spec:
  completionMode: Indexed
  completions: {{ .Values.shards }}
  parallelism: {{ .Values.shards }}
  backoffLimit: {{ .Values.backoffLimit }}
  podFailurePolicy:
    rules:
      - action: Ignore
        onPodConditions: [{type: DisruptionTarget, status: "True"}]
      # A mistake in the settings, or a volume that cannot be written to.
      - action: FailJob
        onExitCodes: {operator: In, values: [2]}
  template:
    metadata:
      labels: {{ toJson $selector }}
    spec:
      restartPolicy: Never
      enableServiceLinks: false
      automountServiceAccountToken: false
      # Finished sets are already on disk, and the next pod plays the rest.
      terminationGracePeriodSeconds: 1
      securityContext: {{ toJson .Values.podSecurityContext }}
      imagePullSecrets: {{ toJson .Values.imagePullSecrets }}
      nodeSelector: {{ toJson .Values.nodeSelector }}
      tolerations: {{ toJson .Values.tolerations }}
      affinity: {{ toJson $affinity }}
      {{- if .Values.results.chown }}
      initContainers:
        - name: chown
          {{- include "tournament.image" . | nindent 10 }}
          command: [sh, -c, 'mkdir -p "$RESULTS" && chown "$OWNER" "$RESULTS"']
          env:
            - {name: RESULTS, value: /results/{{ .Release.Name }}}
            - {name: OWNER, value: {{ dig "runAsUser" 65532 (.Values.podSecurityContext | default dict) | int64 | quote }}}
          resources: {{ toJson .Values.resources }}
          securityContext:
            runAsUser: 0
            runAsNonRoot: false
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL], add: [CHOWN, DAC_OVERRIDE]}
            seccompProfile: {type: RuntimeDefault}
          terminationMessagePolicy: FallbackToLogsOnError
          volumeMounts:
            - {name: results, mountPath: /results}
      {{- end }}
      containers:
        - name: shard
          {{- include "tournament.image" . | nindent 10 }}
          workingDir: /tournament
          command:
            - sh
            - -c
            - |
              {{- .Files.Get "files/shard.sh" | trim | nindent 14 }}
          env:
            - {name: SHARDS, value: {{ quote .Values.shards }}}
            - {name: GIVEN, value: /given}
            - {name: ENTRIES, value: {{ empty .Values.entries | ternary "" "entries" | quote }}}
            - {name: REVISION, value: {{ quote .Release.Revision }}}
            - {name: JOBS, value: {{ quote .Values.jobs }}}
            - {name: RESULTS, value: /results/{{ .Release.Name }}}
            - name: JOB_UID
              valueFrom:
                fieldRef: {fieldPath: "metadata.labels['batch.kubernetes.io/controller-uid']"}
            - name: CARDTABLE_TOURNAMENT_SECRET
              valueFrom:
                secretKeyRef:
                  name: {{ .Values.existingSecret | default $name | quote }}
                  key: {{ empty .Values.existingSecret | ternary "secret" .Values.existingSecretKey | quote }}
            {{- with .Values.extraEnv }}{{ toYaml . | nindent 12 }}{{ end }}
          resources: {{ toJson .Values.resources }}
          securityContext:
            runAsNonRoot: true
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
            seccompProfile: {type: RuntimeDefault}
          terminationMessagePolicy: FallbackToLogsOnError
          volumeMounts:
            - {name: given, mountPath: /given}
            - {name: tournament, mountPath: /tournament}
            - {name: results, mountPath: /results}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: given
          configMap:
            name: {{ $name }}
            defaultMode: 365 # 0555, so that scripts can run
            items:
              {{- range $path, $_ := include "tournament.files" . | fromJson }}
              - {key: {{ include "tournament.key" $path | quote }}, path: {{ quote $path }}}
              {{- end }}
        - name: tournament
          emptyDir: {}
        - name: results
          persistentVolumeClaim: {claimName: {{ .Values.results.existingClaim | default $name | quote }}}
        - name: tmp
          emptyDir: {}

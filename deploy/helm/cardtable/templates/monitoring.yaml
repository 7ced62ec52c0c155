{{- with .Values.serviceMonitor }}
{{- if .enabled }}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  {{- include "cardtable.metadata" (list $ "server" "") | nindent 2 }}
    {{- with .labels }}{{ toYaml . | nindent 4 }}{{ end }}
spec:
  selector:
    matchLabels:
      {{- include "cardtable.selector" (list $ "headless") | nindent 6 }}
  endpoints:
    - port: metrics
      # The alerts look for this job, and not for the headless Service's name.
      relabelings: [{action: replace, targetLabel: job, replacement: {{ include "cardtable.name" $ }}}]
      path: /metrics
      interval: {{ .interval }}
      {{- if $.Values.tls.existingSecret }}
      {{- if not .tlsConfig }}{{ fail "with tls.existingSecret, serviceMonitor.tlsConfig is needed" }}{{ end }}
      scheme: https
      tlsConfig: {{ toJson .tlsConfig }}
      {{- end }}
{{- end }}
{{- end }}
{{- if .Values.prometheusRule.enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  {{- include "cardtable.metadata" (list $ "server" "") | nindent 2 }}
    {{- with .Values.prometheusRule.labels }}{{ toYaml . | nindent 4 }}{{ end }}
spec:
  {{- $own := printf "namespace=%q, job=%q" .Release.Namespace (include "cardtable.name" .) }}
  {{- .Files.Get "files/alerts.yaml" | replace `job="cardtable"` $own | fromYaml | toYaml | nindent 2 }}
{{- end }}
{{- if .Values.grafanaDashboard.enabled }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "cardtable.metadata" (list $ "server" "-dashboard") | nindent 2 }}
    {{- with .Values.grafanaDashboard.labels }}{{ toYaml . | nindent 4 }}{{ end }}
data:
  cardtable.json: {{ .Files.Get "files/dashboard.json" | quote }}
{{- end }}

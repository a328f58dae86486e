{{- $labels := merge (include "registry.labels" . | fromYaml) .Values.monitoring.labels }}
{{- if .Values.monitoring.serviceMonitor }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: {{ include "registry.name" . }}
  labels: {{- toYaml $labels | nindent 4 }}
spec:
  selector:
    matchLabels: {{- include "registry.selector" . | nindent 6 }}
      app.kubernetes.io/component: nodes
  endpoints:
    - port: api
      path: /metrics
      scheme: {{ include "registry.scheme" . }}
      # The alert rules know a registry by this job.
      relabelings:
        - {action: replace, targetLabel: job, replacement: registry}
      {{- with .Values.monitoring.loginSecret }}
      basicAuth:
        username: {name: {{ quote . }}, key: username}
        password: {name: {{ quote . }}, key: password}
      {{- end }}
      {{- with .Values.monitoring.tlsConfig }}
      tlsConfig: {{ toJson . }}
      {{- end }}
{{- end }}
{{- if .Values.monitoring.rules }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: {{ include "registry.name" . }}
  labels: {{- toYaml $labels | nindent 4 }}
spec: {{- .Values.monitoring.rules | nindent 2 }}
{{- end }}
{{- if .Values.monitoring.dashboard }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "registry.name" . }}-dashboard
  labels: {{- include "registry.labels" . | nindent 4 }}
    grafana_dashboard: "1"
data:
  schema-registry.json: {{ toJson .Values.monitoring.dashboard }}
{{- end }}

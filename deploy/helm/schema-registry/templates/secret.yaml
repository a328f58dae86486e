{{- if .Values.access.file }}
apiVersion: v1
kind: Secret
metadata:
  name: {{ include "registry.name" . }}-access
  labels: {{- include "registry.labels" . | nindent 4 }}
data:
  access.yaml: {{ b64enc .Values.access.file | quote }}
{{- end }}

{{- /* A budget for a single node would either protect nothing or block every drain. */ -}}
{{- if gt (int .Values.replicas) 1 }}
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ include "registry.name" . }}
  labels: {{- include "registry.labels" . | nindent 4 }}
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {{- include "registry.selector" . | nindent 6 }}
{{- end }}

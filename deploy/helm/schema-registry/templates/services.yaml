apiVersion: v1
kind: Service
metadata:
  name: {{ include "registry.name" . }}
  labels: {{- include "registry.labels" . | nindent 4 }}
  annotations: {{ toJson .Values.service.annotations }}
spec:
  type: {{ .Values.service.type }}
  selector: {{- include "registry.selector" . | nindent 4 }}
  ports:
    - {name: api, port: {{ .Values.service.port }}, targetPort: api}
---
# This one gives each node a name, ready or not, and is the one that Prometheus scrapes.
apiVersion: v1
kind: Service
metadata:
  name: {{ include "registry.name" . }}-nodes
  labels: {{- include "registry.labels" . | nindent 4 }}
    app.kubernetes.io/component: nodes
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector: {{- include "registry.selector" . | nindent 4 }}
  ports:
    - {name: api, port: 8081, targetPort: api}

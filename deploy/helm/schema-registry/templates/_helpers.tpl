{{/* The name of the release's objects. It leaves room for the suffixes that Kubernetes adds. */}}
{{- define "registry.name" -}}
{{- $name := ternary .Release.Name (printf "%s-registry" .Release.Name) (contains "registry" .Release.Name) -}}
{{- $name | trunc 50 | trimSuffix "-" -}}
{{- end -}}

{{- define "registry.selector" -}}
app.kubernetes.io/name: {{ .Chart.Name }}
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end -}}

{{- define "registry.labels" -}}
{{ include "registry.selector" . }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
helm.sh/chart: {{ .Chart.Name }}-{{ .Chart.Version }}
{{- end -}}

{{- define "registry.scheme" -}}
{{- if .Values.tls.existingSecret }}https{{ else }}http{{ end -}}
{{- end -}}

{{/* What the nodes and the Job of a restore share in their pods. */}}
{{- define "registry.pod" -}}
# A Service called "registry" would otherwise set variables that start with REGISTRY_.
enableServiceLinks: false
automountServiceAccountToken: false
securityContext: {{ toJson .Values.podSecurityContext }}
imagePullSecrets: {{ toJson .Values.image.pullSecrets }}
nodeSelector: {{ toJson .Values.nodeSelector }}
tolerations: {{ toJson .Values.tolerations }}
affinity: {{ toJson .Values.affinity }}
{{- end -}}

{{/* What they share in their containers. */}}
{{- define "registry.container" -}}
{{- $repository := required "Set image.repository to where you have pushed the image." .Values.image.repository -}}
{{- $tag := required "Set image.tag to the release to run." .Values.image.tag -}}
image: {{ printf "%s:%s" $repository $tag | quote }}
imagePullPolicy: {{ .Values.image.pullPolicy }}
securityContext: {{ toJson .Values.securityContext }}
resources: {{ toJson .Values.resources }}
{{- end -}}

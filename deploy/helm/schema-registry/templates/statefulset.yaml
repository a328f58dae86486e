{{- $name := include "registry.name" . -}}
{{- $scheme := include "registry.scheme" . | upper -}}
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: {{ $name }}
  labels: {{- include "registry.labels" . | nindent 4 }}
spec:
  replicas: {{ if .Values.restore.file }}0{{ else }}{{ .Values.replicas }}{{ end }}
  serviceName: {{ $name }}-nodes
  # No node depends on another to start. An upgrade still replaces one at a time.
  podManagementPolicy: Parallel
  selector:
    matchLabels: {{- include "registry.selector" . | nindent 6 }}
  template:
    metadata:
      labels: {{- merge (include "registry.selector" . | fromYaml) .Values.podLabels | toYaml | nindent 8 }}
      annotations: {{ toJson .Values.podAnnotations }}
    spec:
      {{- include "registry.pod" . | nindent 6 }}
      topologySpreadConstraints:
        {{- range list "kubernetes.io/hostname" "topology.kubernetes.io/zone" }}
        - topologyKey: {{ . }}
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {{- include "registry.selector" $ | nindent 14 }}
        {{- end }}
      containers:
        - name: registry
          {{- include "registry.container" . | nindent 10 }}
          args:
            - serve
            - --listen=:8081
            - --data=/data/{{ .Values.persistence.folder }}
            - --log-format=json
            {{- if not .Values.access.open }}
            - --access-file=/etc/registry/access/access.yaml
            {{- end }}
            {{- if .Values.tls.existingSecret }}
            - --tls-cert=/etc/registry/tls/tls.crt
            - --tls-key=/etc/registry/tls/tls.key
            {{- end }}
            {{- if .Values.tls.clientCertificates }}
            - --tls-client-ca=/etc/registry/tls/ca.crt
            - --tls-client-auth=optional # The probes have no certificate.
            {{- end }}
            {{- if .Values.backups.enabled }}
            - --backup-dir=/backups
            - --backup-every={{ .Values.backups.every }}
            - --backup-keep={{ int .Values.backups.keep }}
            {{- end }}
            {{- range .Values.extraArgs }}
            - {{ quote . }}
            {{- end }}
          env:
            {{- with .Values.postgres.existingSecret }}
            - name: REGISTRY_POSTGRES
              valueFrom:
                secretKeyRef: {name: {{ quote . }}, key: url}
            {{- end }}
            {{- range .Values.extraEnv }}
            - {{ toJson . }}
            {{- end }}
          ports:
            - {name: api, containerPort: 8081}
          startupProbe:
            httpGet: {path: /health/live, port: api, scheme: {{ $scheme }}}
            periodSeconds: 2
            failureThreshold: 150
          livenessProbe:
            httpGet: {path: /health/live, port: api, scheme: {{ $scheme }}}
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            {{- if .Values.postgres.existingSecret }}
            httpGet: {path: /health/ready, port: api, scheme: {{ $scheme }}}
            {{- else }}
            # A single node whose writes have stopped still serves consumers, so it stays in the Service.
            httpGet: {path: /health/live, port: api, scheme: {{ $scheme }}}
            {{- end }}
            periodSeconds: 5
            timeoutSeconds: 5 # It has to outlast --postgres-timeout.
          {{- if .Values.postgres.existingSecret }}
          # Requests keep coming until every proxy has heard that the node is leaving.
          lifecycle:
            preStop:
              sleep: {seconds: 5}
          {{- end }}
          volumeMounts:
            - {name: data, mountPath: /data}
            - {name: tmp, mountPath: /tmp}
            {{- if .Values.backups.enabled }}
            - {name: backups, mountPath: /backups}
            {{- end }}
            {{- /* Secrets are mounted as folders, because a subPath would not follow their changes. */}}
            {{- if not .Values.access.open }}
            - {name: access, mountPath: /etc/registry/access, readOnly: true}
            {{- end }}
            {{- if .Values.tls.existingSecret }}
            - {name: tls, mountPath: /etc/registry/tls, readOnly: true}
            {{- end }}
            {{- range .Values.extraVolumeMounts }}
            - {{ toJson . }}
            {{- end }}
      volumes:
        - {name: tmp, emptyDir: {}}
        {{- if not .Values.access.open }}
        - name: access
          secret: {secretName: {{ .Values.access.existingSecret | default (printf "%s-access" $name) | quote }}}
        {{- end }}
        {{- with .Values.tls.existingSecret }}
        - name: tls
          secret: {secretName: {{ quote . }}}
        {{- end }}
        {{- range .Values.extraVolumes }}
        - {{ toJson . }}
        {{- end }}
  volumeClaimTemplates:
    {{- $claims := dict "data" .Values.persistence }}
    {{- if .Values.backups.enabled }}
    {{- $_ := set $claims "backups" .Values.backups }}
    {{- end }}
    {{- range $volume, $claim := $claims }}
    - metadata: {name: {{ $volume }}}
      spec:
        accessModes: [ReadWriteOnce]
        {{- with $claim.storageClass }}
        storageClassName: {{ quote . }}
        {{- end }}
        resources:
          requests: {storage: {{ quote $claim.size }}}
    {{- end }}

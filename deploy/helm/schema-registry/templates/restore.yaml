{{- if .Values.restore.file }}
{{- $name := include "registry.name" . }}
apiVersion: batch/v1
kind: Job
metadata:
  name: {{ $name }}-restore
  labels: {{- include "registry.labels" . | nindent 4 }}
spec:
  backoffLimit: 0
  template:
    spec:
      {{- include "registry.pod" . | nindent 6 }}
      restartPolicy: Never
      containers:
        - name: restore
          {{- include "registry.container" . | nindent 10 }}
          args:
            - restore
            - {{ printf "/backups/%s" .Values.restore.file | quote }}
            - --data=/data/{{ .Values.persistence.folder }}
          volumeMounts:
            - {name: data, mountPath: /data}
            - {name: backups, mountPath: /backups}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - {name: data, persistentVolumeClaim: {claimName: data-{{ $name }}-0}}
        - {name: backups, persistentVolumeClaim: {claimName: backups-{{ $name }}-0}}
        - {name: tmp, emptyDir: {}}
{{- end }}

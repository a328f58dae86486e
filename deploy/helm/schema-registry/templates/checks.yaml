{{- /* This file makes no object. It refuses values that would install, and then lose data or not work. */ -}}
{{- with .Values }}
{{- if and (gt (int .replicas) 1) (not .postgres.existingSecret) }}
{{- fail "Several nodes without a database would each hand out the same ids. Set postgres.existingSecret, or replicas to 1." }}
{{- end }}
{{- if ne 1 (len (compact (list .access.existingSecret .access.file .access.open))) }}
{{- fail "Set exactly one of access.existingSecret, access.file and access.open." }}
{{- end }}
{{- if and .tls.clientCertificates (or .access.open (not .tls.existingSecret)) }}
{{- fail "tls.clientCertificates needs tls.existingSecret and an access file." }}
{{- end }}
{{- if and .monitoring.serviceMonitor (not .access.open) (not .monitoring.loginSecret) }}
{{- fail "The metrics need a login. Set monitoring.loginSecret." }}
{{- end }}
{{- if and .monitoring.serviceMonitor .tls.existingSecret (not .monitoring.tlsConfig) }}
{{- fail "Prometheus has to verify the registry's certificate. Set monitoring.tlsConfig." }}
{{- end }}
{{- if and .restore.file (or .postgres.existingSecret (not .backups.enabled)) }}
{{- fail "restore.file is for a single node with backups. For several nodes, see docs/cluster.md." }}
{{- end }}
{{- end }}

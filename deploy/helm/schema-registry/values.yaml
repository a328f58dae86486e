# docs/kubernetes.md has recipes. values.schema.json refuses a key that is not listed here.

image:
  # Both are required.
  repository: ""
  tag: ""
  pullPolicy: IfNotPresent
  pullSecrets: []

# More than one needs PostgreSQL.
replicas: 1

postgres:
  # A Secret whose key "url" is the database's postgres:// URL.
  existingSecret: ""

# Exactly one of these three is required.
access:
  # A Secret whose key "access.yaml" is the access file.
  existingSecret: ""
  # The text of the access file, as with --set-file access.file=access.yaml.
  file: ""
  # Lets anyone who can connect do anything.
  open: false

tls:
  # A Secret of the type kubernetes.io/tls.
  existingSecret: ""
  # Lets certificates that are signed by the Secret's "ca.crt" log in.
  clientCertificates: false

# Each node's volume. Kubernetes does not let its size or class change after the install.
persistence:
  size: 2Gi
  storageClass: ""
  # The data folder on the volume. A restore needs a new one.
  folder: registry

# Rotating backups, on a second volume of each node.
backups:
  enabled: true
  every: 1h
  keep: 48
  size: 10Gi
  storageClass: ""

restore:
  # The name of a file on the volume of backups. While it is set, the node is stopped and a Job restores that file.
  file: ""

service:
  type: ClusterIP
  port: 8081
  annotations: {}

monitoring:
  # These two need the Prometheus operator.
  serviceMonitor: false
  # The text of a rule file, as with --set-file monitoring.rules=deploy/alerts.yml.
  rules: ""
  # The labels by which your Prometheus selects both.
  labels: {}
  # A Secret with the keys "username" and "password". It is required unless access is open.
  loginSecret: ""
  # The ServiceMonitor's tlsConfig. It is required with TLS.
  tlsConfig: {}
  # The text of a dashboard for Grafana's sidecar, as with --set-file monitoring.dashboard=deploy/dashboard.json.
  dashboard: ""

# More flags of `registry serve`, and more variables, such as those of OpenTelemetry.
extraArgs: []
extraEnv: []
extraVolumes: []
extraVolumeMounts: []

resources:
  requests: {cpu: 100m, memory: 256Mi}
  limits: {memory: 1Gi}

podSecurityContext:
  runAsNonRoot: true
  runAsUser: 65532
  runAsGroup: 65532
  fsGroup: 65532
  fsGroupChangePolicy: OnRootMismatch
  seccompProfile: {type: RuntimeDefault}

securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}

podAnnotations: {}
podLabels: {}
nodeSelector: {}
tolerations: []
affinity: {}

# Prometheus rules for a registry that is scraped as the job "registry".
groups:
  - name: schema-registry
    rules:
      - alert: RegistryDown
        expr: up{job="registry"} == 0
        for: 2m
        labels: {severity: page}
        annotations:
          summary: "{{ $labels.instance }} does not answer."

      - alert: RegistryNotReady
        expr: registry_ready == 0
        for: 1m
        labels: {severity: page}
        annotations:
          summary: "{{ $labels.instance }} takes no writes. /health/ready says why."

      - alert: RegistryStale
        expr: registry_stale == 1
        for: 2m
        labels: {severity: page}
        annotations:
          summary: "{{ $labels.instance }} has lost its database and serves stale reads."

      - alert: RegistryFaults
        expr: sum by (instance) (rate(registry_requests_total{status=~"5.."}[5m])) > 0
        for: 5m
        labels: {severity: page}
        annotations:
          summary: "{{ $labels.instance }} keeps answering 5xx. Read its log."

      # The wait covers a restart, after which a downloaded backup is not known.
      - alert: RegistryBackupOld
        expr: min by (job) (registry_backup_age_seconds) > 3 * 3600
        for: 2h
        labels: {severity: ticket}
        annotations:
          summary: "No node has made a backup for hours."

      - alert: RegistryBackupsFail
        expr: increase(registry_backup_failures_total[30m]) > 0
        labels: {severity: ticket}
        annotations:
          summary: "{{ $labels.instance }} could not write a backup. Read its log."

      - alert: RegistrySlowDisk
        expr: histogram_quantile(0.99, rate(registry_commit_duration_seconds_bucket[10m])) > 0.5
        for: 15m
        labels: {severity: ticket}
        annotations:
          summary: "Commits on {{ $labels.instance }} take over half a second."

      - alert: RegistryTurnsClientsAway
        expr: rate(registry_refusals_total{code="42901"}[10m]) > 1
        for: 15m
        labels: {severity: ticket}
        annotations:
          summary: "{{ $labels.instance }} keeps answering 429. The access log shows to whom."

      # A single refusal is the registry at work. Refusals that go on are a producer that cannot send.
      - alert: RegistryRefusesSchemas
        expr: sum by (instance) (rate(registry_refusals_total{code=~"40901|42201"}[5m])) > 0
        for: 15m
        labels: {severity: ticket}
        annotations:
          summary: "{{ $labels.instance }} keeps refusing schemas. `registry history --refused` there says whose, and why."

      - alert: RegistryRefusesLogins
        expr: sum by (instance) (rate(registry_refusals_total{code=~"401|40301"}[5m])) > 0.2
        for: 15m
        labels: {severity: ticket}
        annotations:
          summary: "{{ $labels.instance }} keeps answering 401 or 403. A client may have an old secret, or lack a grant."

      - alert: RegistryGrowsFast
        expr: delta(registry_versions[1h]) > 1000
        labels: {severity: ticket}
        annotations:
          summary: "Over 1,000 versions in an hour. A producer may be generating schemas."

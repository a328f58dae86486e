# Cases for `promtool test rules`: each rule about refusals has a node that trips it, and one that just does not.
rule_files: [alerts.yml]
tests:
  - interval: 1m
    input_series:
      - {series: 'registry_refusals_total{instance="retrying", code="40901"}', values: 0+1x40}
      - {series: 'registry_refusals_total{instance="once", code="40901"}', values: 0 1+0x39}
      - {series: 'registry_refusals_total{instance="invalid", code="42201"}', values: 0+1x40}
      - {series: 'registry_refusals_total{instance="unknown-subjects", code="40401"}', values: 0+600x40}
      - {series: 'registry_refusals_total{instance="old-password", code="401"}', values: 0+60x40}
      - {series: 'registry_refusals_total{instance="no-grant", code="40301"}', values: 0+60x40}
      - {series: 'registry_refusals_total{instance="browsers", code="401"}', values: 0+2x40}
    promql_expr_test:
      - expr: count by (alertname, instance) (ALERTS{alertstate="firing"})
        eval_time: 35m
        exp_samples:
          - {labels: '{alertname="RegistryRefusesSchemas", instance="retrying"}', value: 1}
          - {labels: '{alertname="RegistryRefusesSchemas", instance="invalid"}', value: 1}
          - {labels: '{alertname="RegistryRefusesLogins", instance="old-password"}', value: 1}
          - {labels: '{alertname="RegistryRefusesLogins", instance="no-grant"}', value: 1}

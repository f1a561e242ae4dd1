# For `promtool test rules`: each rule fires when it should, and only then.
rule_files:
  - ../../deploy/prometheus/alerts.yml

tests:
  - interval: 1m
    input_series:
      - {series: 'up{job="hailstone"}', values: 1x100 0x30}
      - {series: hailstone_new_records, values: 2x100 3x30}
      - {series: hailstone_quarantined_devices, values: 0x100 1x30}
      - {series: 'hailstone_campaign_unresolved_starts{campaign="1",kind="collatz"}', values: 0x100 1x30}
      - {series: 'hailstone_campaign_state{campaign="1",kind="collatz",state="running"}', values: 1x130}
      - {series: 'hailstone_campaign_state{campaign="1",kind="collatz",state="done"}', values: 0x130}
      - {series: 'hailstone_campaign_state{campaign="2",kind="collatz",state="running"}', values: 0x130}
      - {series: 'hailstone_campaign_last_progress_timestamp_seconds{campaign="1",kind="collatz"}', values: 0+60x50 3000x80}
      - {series: 'hailstone_campaign_last_progress_timestamp_seconds{campaign="2",kind="collatz"}', values: 0x130}
      - {series: 'hailstone_campaign_pending_audits{campaign="1",kind="collatz"}', values: 3x130}
      - {series: 'hailstone_campaign_work_computed_twice{campaign="1",kind="collatz"}', values: 0x130}
    promql_expr_test:
      - expr: count(ALERTS{alertstate="firing"})
        eval_time: 50m
        exp_samples: []
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 120m
        exp_samples:
          - {labels: '{alertname="HailstoneDown"}', value: 1}
          - {labels: '{alertname="HailstoneCampaignStalled"}', value: 1}
          - {labels: '{alertname="HailstoneAuditsStuck"}', value: 1}
          - {labels: '{alertname="HailstoneDeviceQuarantined"}', value: 1}
          - {labels: '{alertname="HailstoneUnresolvedStart"}', value: 1}
          - {labels: '{alertname="HailstoneNewRecord"}', value: 1}

groups:
  - name: hailstone
    rules:
      - alert: HailstoneDown
        expr: up{job="hailstone"} == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: The coordinator does not answer, or cannot read its ledger.

      - alert: HailstoneCampaignStalled
        expr: >
          time() - hailstone_campaign_last_progress_timestamp_seconds > 900
          and ignoring(state) hailstone_campaign_state{state="running", kind="collatz"} == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Campaign {{ $labels.campaign }} has stalled. `hailstone status` says why.

      - alert: HailstoneAuditsStuck
        expr: >
          min_over_time(hailstone_campaign_pending_audits[6h]) > 0
          and changes(hailstone_campaign_work_computed_twice[6h]) == 0
          and ignoring(state) hailstone_campaign_state{state=~"running|done"} == 1
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: The audits of campaign {{ $labels.campaign }} wait for a second owner.

      - alert: HailstoneDeviceQuarantined
        expr: hailstone_quarantined_devices > min_over_time(hailstone_quarantined_devices[1h])
        labels: {severity: warning}
        annotations:
          summary: A device gave wrong results. `hailstone workers` gives the reason.

      - alert: HailstoneUnresolvedStart
        expr: hailstone_campaign_unresolved_starts > 0
        labels: {severity: critical}
        annotations:
          summary: A start in campaign {{ $labels.campaign }} did not reach 1. See `hailstone records`.

      - alert: HailstoneNewRecord
        expr: hailstone_new_records > min_over_time(hailstone_new_records[1d])
        labels: {severity: info}
        annotations:
          summary: A new record was found. See `hailstone events --kind record`.

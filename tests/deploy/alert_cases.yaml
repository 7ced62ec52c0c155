# For `promtool test rules`: half an hour of health, and then everything goes wrong.
rule_files: [../../deploy/helm/cardtable/files/alerts.yaml]
tests:
  - interval: 1m
    input_series:
      - {series: 'up{job="cardtable"}', values: 1+0x30 0+0x30}
      - {series: 'cardtable_store_up{job="cardtable"}', values: 1+0x30 0+0x30}
      - {series: 'cardtable_store_fullness_ratio{job="cardtable"}', values: 0.7+0x30 0.91+0x30}
      - {series: 'cardtable_calls_total{job="cardtable", code="OK"}', values: 0+100x60}
      - {series: 'cardtable_calls_total{job="cardtable", code="NOT_FOUND"}', values: 0+100x60}
      - {series: 'cardtable_calls_total{job="cardtable", code="UNAVAILABLE"}', values: 0+1x30 50+20x30}
      - {series: 'cardtable_errors_total{job="cardtable", reason="NOT_YOUR_TURN"}', values: 0+9x60}
      - {series: 'cardtable_errors_total{job="cardtable", reason="OVERLOADED"}', values: 3+0x30 4+1x30}
      # One error, whose counter did not exist before it.
      - {series: 'cardtable_errors_total{job="cardtable", reason="GAME_UNREADABLE"}', values: _x45 1+0x15}
      - {series: 'cardtable_call_seconds_bucket{job="cardtable", method="Play", le="0.5"}', values: 0+100x30 3090+90x30}
      - {series: 'cardtable_call_seconds_bucket{job="cardtable", method="Play", le="1.0"}', values: 0+100x60}
      - {series: 'cardtable_call_seconds_bucket{job="cardtable", method="Play", le="+Inf"}', values: 0+100x60}
      - {series: 'cardtable_clock_lateness_seconds_bucket{job="cardtable", le="2.5"}', values: 0+10x30 305+5x30}
      - {series: 'cardtable_clock_lateness_seconds_bucket{job="cardtable", le="5.0"}', values: 0+10x60}
      - {series: 'cardtable_clock_lateness_seconds_bucket{job="cardtable", le="+Inf"}', values: 0+10x60}
      - {series: 'cardtable_webhook_lag_seconds{job="cardtable", backend="club"}', values: 2+0x30 60+60x30}
      - {series: 'cardtable_task_failures_total{job="cardtable"}', values: 0+0x45 1+0x15}
      - {series: 'cardtable_log_lines_dropped_total{job="cardtable", cause="stalled"}', values: 0+0x30 9+9x30}
    promql_expr_test:
      - expr: ALERTS
        eval_time: 30m
        exp_samples: []
      - expr: count by (alertname, reason) (ALERTS{alertstate="firing"})
        eval_time: 50m
        exp_samples:
          - {labels: '{alertname="CardtableDown"}', value: 1}
          - {labels: '{alertname="CardtableStoreUnreachable"}', value: 1}
          - {labels: '{alertname="CardtableStoreFilling"}', value: 1}
          - {labels: '{alertname="CardtableStoreFull"}', value: 1}
          - {labels: '{alertname="CardtableCallsFailing"}', value: 1}
          - {labels: '{alertname="CardtableAtCapacity", reason="OVERLOADED"}', value: 1}
          - {labels: '{alertname="CardtableFault", reason="GAME_UNREADABLE"}', value: 1}
          - {labels: '{alertname="CardtableSlowMoves"}', value: 1}
          - {labels: '{alertname="CardtableClocksLate"}', value: 1}
          - {labels: '{alertname="CardtableWebhookBehind"}', value: 1}
          - {labels: '{alertname="CardtableTaskFailing"}', value: 1}
          - {labels: '{alertname="CardtableLogsDropped"}', value: 1}

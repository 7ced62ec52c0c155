# A Prometheus rule file for a scrape job named cardtable. The chart puts in its own job's name.
groups:
  - name: cardtable
    rules:
      - alert: CardtableDown
        expr: absent(up{job="cardtable"} == 1)
        for: 3m
        labels: {severity: critical}
        annotations:
          summary: No replica answers Prometheus.
          description: Check the pods, and that the network policy admits Prometheus.

      - alert: CardtableStoreUnreachable
        expr: min by (namespace, job) (cardtable_store_up{job="cardtable"}) == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: A replica cannot reach Redis.
          description: Its calls fail until Redis answers. It needs no restart.

      - alert: CardtableStoreFilling
        expr: max by (namespace, job) (cardtable_store_fullness_ratio{job="cardtable"}) > 0.75
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: The store is {{ $value | humanizePercentage }} full.
          description: At 90%, new games are refused. Raise Redis's maxmemory, or keep games for less long.

      - alert: CardtableStoreFull
        expr: max by (namespace, job) (cardtable_store_fullness_ratio{job="cardtable"}) >= 0.9
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: New games are being refused with STORE_FULL.
          description: Games in play go on in the last tenth. Raise Redis's maxmemory, or delete finished games.

      - alert: CardtableCallsFailing
        expr: |
          sum by (namespace, job) (rate(cardtable_calls_total{job="cardtable", code=~"UNAVAILABLE|INTERNAL"}[5m]))
            / sum by (namespace, job) (rate(cardtable_calls_total{job="cardtable"}[5m])) > 0.05
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: Over 5% of calls fail through no fault of the caller.
          description: See the errors by reason.

      - alert: CardtableAtCapacity
        expr: |
          sum by (namespace, job, reason) (rate(cardtable_errors_total{job="cardtable",
            reason=~"OVERLOADED|RATE_LIMITED|TOO_MANY_GAMES|TOO_MANY_WATCHERS"}[5m])) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Calls are being refused with {{ $labels.reason }}.
          description: Add replicas, or raise that cap.

      # A counter appears with its first error, which increase() alone would miss.
      - alert: CardtableFault
        expr: |
          count by (namespace, job, reason) (
            increase(cardtable_errors_total{job="cardtable", reason=~"GAME_UNREADABLE|INTERNAL_ERROR"}[15m]) > 0
            or (cardtable_errors_total{job="cardtable", reason=~"GAME_UNREADABLE|INTERNAL_ERROR"}
              unless cardtable_errors_total{job="cardtable"} offset 15m))
        labels: {severity: warning}
        annotations:
          summary: A call failed with {{ $labels.reason }}.
          description: A stored game is damaged, or the server has a bug. The log names the game.

      - alert: CardtableSlowMoves
        expr: |
          histogram_quantile(0.99, sum by (namespace, job, le) (
            rate(cardtable_call_seconds_bucket{job="cardtable", method=~"Bid|Play"}[5m]))) > 0.5
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Over 1% of moves take more than half a second.
          description: Check the replicas' CPU, and the disk under Redis.

      - alert: CardtableClocksLate
        expr: |
          histogram_quantile(0.99, sum by (namespace, job, le) (
            rate(cardtable_clock_lateness_seconds_bucket{job="cardtable"}[5m]))) > 2.5
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Turn clocks act more than 2.5 seconds late.
          description: The replicas are short of CPU, or Redis is slow.

      - alert: CardtableWebhookBehind
        expr: max by (namespace, job, backend) (cardtable_webhook_lag_seconds{job="cardtable"}) > 300
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Notices for {{ $labels.backend }} have waited over 5 minutes to be posted.
          description: Check its receiver. Delivery goes on where it stopped, and the log has the cause.

      - alert: CardtableTaskFailing
        expr: sum by (namespace, job) (increase(cardtable_task_failures_total{job="cardtable"}[15m])) > 0
        labels: {severity: warning}
        annotations:
          summary: A background task failed, and was started again.
          description: Clocks or bots may be late. Look for "background task failed" in the log.

      - alert: CardtableLogsDropped
        expr: sum by (namespace, job) (rate(cardtable_log_lines_dropped_total{job="cardtable"}[5m])) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Log lines are being dropped.
          description: Games go on. Check whatever reads the pods' output, and the nodes' disks.

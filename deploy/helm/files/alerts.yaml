# Prometheus loads this file as it is. The chart narrows each job selector to its release.
# docs/runbook.md has an entry for each alert.
groups:
  - name: arrowfeed
    rules:
      - alert: ArrowfeedDown
        expr: max by (namespace, job) (up{job="arrowfeed"}) == 0 or absent(up{job="arrowfeed"})
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: No worker is running, so files are not being loaded.

      - alert: ArrowfeedOutage
        expr: max by (namespace, job) (arrowfeed_outages{job="arrowfeed"}) > 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: Workers are waiting for S3, for NATS or for room in a stream.

      - alert: ArrowfeedUnrepairedLoss
        expr: max by (namespace, job) (arrowfeed_unrepaired_losses{job="arrowfeed"}) > 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: NATS has lost rows or a stream, and workers cannot bring them back.

      - alert: ArrowfeedStalled
        # Longer than events.retry_for, during which an event may rightly sit in the backlog.
        expr: |
          max by (namespace, job) (arrowfeed_backlog_events{job="arrowfeed"}) > 0
          unless sum by (namespace, job) (rate(arrowfeed_rows_total{job="arrowfeed"}[5m])) > 0
          unless sum by (namespace, job) (rate(arrowfeed_events_total{job="arrowfeed", outcome=~"loaded|duplicate|ignored|dead_lettered"}[5m])) > 0
        for: 20m
        labels: {severity: critical}
        annotations:
          summary: Events are waiting, but no row is stored and no event is settled.

      - alert: ArrowfeedFallingBehind
        expr: |
          max by (namespace, job) (arrowfeed_backlog_events{job="arrowfeed", queue="live"}) > 100
          and max by (namespace, job) (deriv(arrowfeed_backlog_events{job="arrowfeed", queue="live"}[15m])) > 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: Files arrive faster than they are loaded.

      - alert: ArrowfeedRestarting
        expr: max by (namespace, job) (changes(process_start_time_seconds{job="arrowfeed"}[30m])) >= 3
        labels: {severity: warning}
        annotations:
          summary: A worker has restarted three times in half an hour.

      - alert: ArrowfeedDeadLetters
        # The second part covers a worker that sent one before its first scrape.
        expr: |
          sum by (namespace, job, feed) (
            increase(arrowfeed_dead_letters_total{job="arrowfeed"}[1h]) > 0
            or (arrowfeed_dead_letters_total{job="arrowfeed"} unless arrowfeed_dead_letters_total{job="arrowfeed"} offset 1h)
          ) > 0
        labels: {severity: warning}
        annotations:
          summary: Files of the feed {{ $labels.feed }} have failed in the last hour.

      - alert: ArrowfeedRowsRescued
        expr: |
          sum by (namespace, job, feed) (increase(arrowfeed_rescued_rows_total{job="arrowfeed"}[1h]))
          > 0.01 * sum by (namespace, job, feed) (increase(arrowfeed_rows_total{job="arrowfeed"}[1h]))
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: More than 1% of the rows of the feed {{ $labels.feed }} have values that do not fit.

      - alert: ArrowfeedFeedSilent
        # Two hours of slack for a daily file. The range outlives the pod that made the last load.
        expr: |
          time() - max by (namespace, job, feed) (max_over_time(arrowfeed_last_load_timestamp_seconds{job="arrowfeed"}[7d]) > 0)
          > 26 * 3600
        labels: {severity: info}
        annotations:
          summary: The feed {{ $labels.feed }} has loaded nothing for more than a day.

# For `worker sync --follow`. These are apart from alerts.yaml, because the first fires wherever no sync runs.
# docs/runbook.md has an entry for each alert.
groups:
  - name: arrowfeed-sync
    rules:
      - alert: ArrowfeedSyncDown
        expr: max by (namespace, job) (up{job="arrowfeed-sync"}) == 0 or absent(up{job="arrowfeed-sync"})
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: No sync is running, so tables are not being kept up to date.

      - alert: ArrowfeedSyncRestarting
        # Lag counts from a sync's start, so it stays low in one that keeps dying.
        expr: max by (namespace, job) (changes(process_start_time_seconds{job="arrowfeed-sync"}[30m])) >= 3
        labels: {severity: warning}
        annotations:
          summary: The sync has restarted three times in half an hour.

      - alert: ArrowfeedTableStopped
        expr: max by (namespace, job, feed, table) (arrowfeed_sync_stopped{job="arrowfeed-sync"}) > 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: The table {{ $labels.table }} cannot be synced until someone acts.

      - alert: ArrowfeedTableLagging
        expr: |
          min by (namespace, job, feed, table) (arrowfeed_sync_lag_seconds{job="arrowfeed-sync"}) > 600
          unless max by (namespace, job, feed, table) (arrowfeed_sync_stopped{job="arrowfeed-sync"}) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: The table {{ $labels.table }} has been behind the feed {{ $labels.feed }} for 15 minutes.

# Run by monitoring_test.go against the rules of the release arrowfeed in the namespace ingest.
rule_files: [rendered.yaml]
evaluation_interval: 1m
tests:
  - name: down once the last worker is, and not for another release
    interval: 1m
    input_series:
      - {series: 'up{namespace="ingest", job="arrowfeed", pod="a"}', values: 0x40}
      - {series: 'up{namespace="ingest", job="arrowfeed", pod="b"}', values: 1x10 0x10 1x5 stale}
      - {series: 'up{namespace="other", job="arrowfeed", pod="c"}', values: 1x60}
    alert_rule_test:
      - {alertname: ArrowfeedDown, eval_time: 14m}
      - alertname: ArrowfeedDown
        eval_time: 18m
        exp_alerts: &down
          - exp_labels: {namespace: ingest, job: arrowfeed, severity: critical}
            exp_annotations: {summary: "No worker is running, so files are not being loaded."}
      - {alertname: ArrowfeedDown, eval_time: 25m}
      - {alertname: ArrowfeedDown, eval_time: 60m, exp_alerts: *down}

  - name: a loss that stays, not one that is put right
    interval: 1m
    input_series:
      - {series: 'arrowfeed_unrepaired_losses{namespace="ingest", job="arrowfeed"}', values: 1x2 0x5 2x10}
    alert_rule_test:
      - {alertname: ArrowfeedUnrepairedLoss, eval_time: 2m}
      - alertname: ArrowfeedUnrepairedLoss
        eval_time: 16m
        exp_alerts:
          - exp_labels: {namespace: ingest, job: arrowfeed, severity: critical}
            exp_annotations: {summary: "NATS has lost rows or a stream, and workers cannot bring them back."}

  - name: a long outage, not a short one
    interval: 1m
    input_series:
      - {series: 'arrowfeed_outages{namespace="ingest", job="arrowfeed"}', values: 1x2 0x5 2x10}
    alert_rule_test:
      - {alertname: ArrowfeedOutage, eval_time: 2m}
      - {alertname: ArrowfeedOutage, eval_time: 8m}
      - alertname: ArrowfeedOutage
        eval_time: 16m
        exp_alerts:
          - exp_labels: {namespace: ingest, job: arrowfeed, severity: critical}
            exp_annotations: {summary: "Workers are waiting for S3, for NATS or for room in a stream."}

  - name: one long load or a run of duplicates is progress, and retries are not
    interval: 1m
    input_series:
      - {series: 'arrowfeed_backlog_events{namespace="ingest", job="arrowfeed", queue="live"}', values: 1x100 0x40}
      - {series: 'arrowfeed_rows_total{namespace="ingest", job="arrowfeed", feed="a"}', values: 0+100x30 3000x110}
      - {series: 'arrowfeed_events_total{namespace="ingest", job="arrowfeed", outcome="duplicate"}', values: 0x30 0+1x30 30x80}
      - {series: 'arrowfeed_events_total{namespace="ingest", job="arrowfeed", outcome="deferred"}', values: 0+1x140}
    alert_rule_test:
      - {alertname: ArrowfeedStalled, eval_time: 30m}
      - {alertname: ArrowfeedStalled, eval_time: 60m}
      - alertname: ArrowfeedStalled
        eval_time: 95m
        exp_alerts:
          - exp_labels: {namespace: ingest, job: arrowfeed, severity: critical}
            exp_annotations: {summary: "Events are waiting, but no row is stored and no event is settled."}
      - {alertname: ArrowfeedStalled, eval_time: 140m}

  - name: a live backlog that grows, not one that drains nor a backfill
    interval: 1m
    input_series:
      - {series: 'arrowfeed_backlog_events{namespace="ingest", job="arrowfeed", queue="live"}', values: 0+20x50 1000-5x60}
      - {series: 'arrowfeed_backlog_events{namespace="ingest", job="arrowfeed", queue="backfill"}', values: 0+1000x110}
    alert_rule_test:
      - {alertname: ArrowfeedFallingBehind, eval_time: 33m}
      - alertname: ArrowfeedFallingBehind
        eval_time: 45m
        exp_alerts:
          - exp_labels: {namespace: ingest, job: arrowfeed, severity: warning}
            exp_annotations: {summary: Files arrive faster than they are loaded.}
      - {alertname: ArrowfeedFallingBehind, eval_time: 100m}

  - name: the third restart
    interval: 1m
    input_series:
      - {series: 'process_start_time_seconds{namespace="ingest", job="arrowfeed"}', values: 1x4 300x4 600x4 900x40}
    alert_rule_test:
      - {alertname: ArrowfeedRestarting, eval_time: 14m}
      - alertname: ArrowfeedRestarting
        eval_time: 16m
        exp_alerts:
          - exp_labels: {namespace: ingest, job: arrowfeed, severity: warning}
            exp_annotations: {summary: A worker has restarted three times in half an hour.}
      - {alertname: ArrowfeedRestarting, eval_time: 50m}

  - name: a dead letter for an hour, also one sent before a worker's first scrape
    interval: 1m
    input_series:
      - {series: 'arrowfeed_dead_letters_total{namespace="ingest", job="arrowfeed", feed="a", pod="old"}', values: 0x70 1x200}
      - {series: 'arrowfeed_dead_letters_total{namespace="ingest", job="arrowfeed", feed="a", pod="new"}', values: _x150 1x120}
    alert_rule_test:
      - {alertname: ArrowfeedDeadLetters, eval_time: 69m}
      - alertname: ArrowfeedDeadLetters
        eval_time: 75m
        exp_alerts: &dead
          - exp_labels: {namespace: ingest, job: arrowfeed, feed: a, severity: warning}
            exp_annotations: {summary: Files of the feed a have failed in the last hour.}
      - {alertname: ArrowfeedDeadLetters, eval_time: 140m}
      - {alertname: ArrowfeedDeadLetters, eval_time: 155m, exp_alerts: *dead}
      - {alertname: ArrowfeedDeadLetters, eval_time: 220m}

  - name: only the feed with many rescued rows
    interval: 1m
    input_series:
      - {series: 'arrowfeed_rows_total{namespace="ingest", job="arrowfeed", feed="a"}', values: 0+1000x30}
      - {series: 'arrowfeed_rescued_rows_total{namespace="ingest", job="arrowfeed", feed="a"}', values: 0+20x30}
      - {series: 'arrowfeed_rows_total{namespace="ingest", job="arrowfeed", feed="b"}', values: 0+1000x30}
      - {series: 'arrowfeed_rescued_rows_total{namespace="ingest", job="arrowfeed", feed="b"}', values: 0+5x30}
    alert_rule_test:
      - alertname: ArrowfeedRowsRescued
        eval_time: 30m
        exp_alerts:
          - exp_labels: {namespace: ingest, job: arrowfeed, feed: a, severity: warning}
            exp_annotations: {summary: More than 1% of the rows of the feed a have values that do not fit.}

  - name: a silent feed across a restart, not one that never had a file
    interval: 1h
    input_series:
      - {series: 'arrowfeed_last_load_timestamp_seconds{namespace="ingest", job="arrowfeed", feed="a"}', values: 0 3600x3 0x30}
      - {series: 'arrowfeed_last_load_timestamp_seconds{namespace="ingest", job="arrowfeed", feed="b"}', values: 0x35}
    alert_rule_test:
      - {alertname: ArrowfeedFeedSilent, eval_time: 26h}
      - alertname: ArrowfeedFeedSilent
        eval_time: 28h
        exp_alerts:
          - exp_labels: {namespace: ingest, job: arrowfeed, feed: a, severity: info}
            exp_annotations: {summary: The feed a has loaded nothing for more than a day.}

  - name: a sync that is down or absent, whatever the workers do, and no worker's stand-in
    interval: 1m
    input_series:
      - {series: 'up{namespace="ingest", job="arrowfeed"}', values: 1x20 0x40}
      - {series: 'up{namespace="ingest", job="arrowfeed-sync"}', values: 1x10 0x10 1x10 stale}
      - {series: 'up{namespace="other", job="arrowfeed-sync"}', values: 1x60}
    alert_rule_test:
      - {alertname: ArrowfeedSyncDown, eval_time: 14m}
      - alertname: ArrowfeedSyncDown
        eval_time: 18m
        exp_alerts: &no_sync
          - exp_labels: {namespace: ingest, job: arrowfeed-sync, severity: critical}
            exp_annotations: {summary: "No sync is running, so tables are not being kept up to date."}
      - {alertname: ArrowfeedDown, eval_time: 18m}
      - {alertname: ArrowfeedSyncDown, eval_time: 30m}
      - {alertname: ArrowfeedDown, eval_time: 30m, exp_alerts: *down}
      - {alertname: ArrowfeedSyncDown, eval_time: 60m, exp_alerts: *no_sync}

  - name: the sync's third restart, which is not a worker's
    interval: 1m
    input_series:
      - {series: 'process_start_time_seconds{namespace="ingest", job="arrowfeed-sync"}', values: 1x4 300x4 600x4 900x40}
    alert_rule_test:
      - {alertname: ArrowfeedSyncRestarting, eval_time: 14m}
      - {alertname: ArrowfeedRestarting, eval_time: 16m}
      - alertname: ArrowfeedSyncRestarting
        eval_time: 16m
        exp_alerts:
          - exp_labels: {namespace: ingest, job: arrowfeed-sync, severity: warning}
            exp_annotations: {summary: The sync has restarted three times in half an hour.}

  - name: one alert for a table that lags, another for one that has stopped, and none for one that catches up
    interval: 1m
    input_series:
      - {series: 'arrowfeed_sync_lag_seconds{namespace="ingest", job="arrowfeed-sync", feed="a", table="slow"}', values: 0+60x20 0x10}
      - {series: 'arrowfeed_sync_stopped{namespace="ingest", job="arrowfeed-sync", feed="a", table="slow"}', values: 0x30}
      - {series: 'arrowfeed_sync_lag_seconds{namespace="ingest", job="arrowfeed-sync", feed="a", table="stuck"}', values: 0+60x30}
      - {series: 'arrowfeed_sync_stopped{namespace="ingest", job="arrowfeed-sync", feed="a", table="stuck"}', values: 1x30}
      - {series: 'arrowfeed_sync_lag_seconds{namespace="ingest", job="arrowfeed-sync", feed="b", table="busy"}', values: 0+60x12 0+60x8 0x10}
    alert_rule_test:
      - {alertname: ArrowfeedTableStopped, eval_time: 1m}
      - alertname: ArrowfeedTableStopped
        eval_time: 3m
        exp_alerts:
          - exp_labels: {namespace: ingest, job: arrowfeed-sync, feed: a, table: stuck, severity: critical}
            exp_annotations: {summary: The table stuck cannot be synced until someone acts.}
      - {alertname: ArrowfeedTableLagging, eval_time: 12m}
      - alertname: ArrowfeedTableLagging
        eval_time: 18m
        exp_alerts:
          - exp_labels: {namespace: ingest, job: arrowfeed-sync, feed: a, table: slow, severity: warning}
            exp_annotations: {summary: The table slow has been behind the feed a for 15 minutes.}
      - {alertname: ArrowfeedTableLagging, eval_time: 25m}

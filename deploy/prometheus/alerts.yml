# Each alert has an entry in docs/operate/metrics.md. Replicas report the same gauges, hence `max` and not `sum`.
groups:
  - name: holdpoint-services
    rules:
      - alert: HoldpointProcessDown
        expr: up{job="holdpoint"} == 0
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: 'Prometheus cannot reach {{ $labels.instance }}.'
          runbook: docs/operate/metrics.md#holdpointprocessdown

      - alert: HoldpointServiceMissing
        expr: |
          absent(holdpoint_ready{component="gate-service"})
          or absent(holdpoint_ready{component="redaction-service"})
          or absent(holdpoint_ready{component="timeout-service"})
          or absent(holdpoint_ready{component="audit-service"})
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: 'No replica of {{ $labels.component }} reports.'
          runbook: docs/operate/metrics.md#holdpointservicemissing

      - alert: HoldpointNotReady
        expr: holdpoint_ready == 0
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: '{{ $labels.component }} on {{ $labels.instance }} is not ready.'
          runbook: docs/operate/metrics.md#holdpointnotready

      - alert: HoldpointMetricsUnreadable
        expr: max by (component, collector) (holdpoint_collector_success) == 0
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: '{{ $labels.component }} cannot read its {{ $labels.collector }} gauges, so their alerts cannot fire.'
          runbook: docs/operate/metrics.md#holdpointmetricsunreadable

      - alert: HoldpointHttpErrors
        expr: |
          sum(rate(holdpoint_http_requests_total{status=~"5.."}[5m]))
          / sum(rate(holdpoint_http_requests_total[5m])) > 0.05
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: '{{ $value | humanizePercentage }} of API requests fail with a server error.'
          runbook: docs/operate/metrics.md#holdpointhttperrors

  - name: holdpoint-people
    rules:
      - alert: HoldpointGateWaitingLong
        expr: max by (workspace) (holdpoint_oldest_pending_gate_age_seconds) > 3600
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: 'A gate in {{ $labels.workspace }} has waited for {{ $value | humanizeDuration }}.'
          runbook: docs/operate/metrics.md#holdpointgatewaitinglong

      - alert: HoldpointGatesExpiring
        expr: |
          sum by (workspace) (increase(holdpoint_gates_settled_total{ending="expired"}[1h])) > 3
          > sum by (workspace) (increase(holdpoint_gate_decision_seconds_count{decider="person"}[1h]))
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: 'More gates expire in {{ $labels.workspace }} than people decide.'
          runbook: docs/operate/metrics.md#holdpointgatesexpiring

      - alert: HoldpointCardsUndelivered
        expr: max by (platform) (holdpoint_oldest_undelivered_card_age_seconds) > 60
        for: 2m
        labels: { severity: warning }
        annotations:
          summary: 'A card for {{ $labels.platform }} has waited for {{ $value | humanizeDuration }}.'
          runbook: docs/operate/metrics.md#holdpointcardsundelivered

      - alert: HoldpointCardsFailed
        expr: sum by (workspace, platform) (increase(holdpoint_cards_failed_total[15m])) > 0
        labels: { severity: warning }
        annotations:
          summary: 'A card of {{ $labels.workspace }} could not be sent to {{ $labels.platform }}.'
          runbook: docs/operate/metrics.md#holdpointcardsfailed

      - alert: HoldpointWebhooksFailed
        expr: sum(increase(holdpoint_webhook_attempts_total{result="failed"}[15m])) > 0
        labels: { severity: warning }
        annotations:
          summary: 'A webhook delivery was given up on.'
          runbook: docs/operate/metrics.md#holdpointwebhooksfailed

      - alert: HoldpointWebhooksBehind
        expr: max by (workspace) (holdpoint_oldest_pending_webhook_delivery_age_seconds) > 600
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: 'A webhook delivery of {{ $labels.workspace }} has waited for {{ $value | humanizeDuration }}.'
          runbook: docs/operate/metrics.md#holdpointwebhooksbehind

      - alert: HoldpointWebhookStopped
        expr: max by (workspace) (holdpoint_webhooks_stopped) > 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: 'A webhook of {{ $labels.workspace }} is disabled or locked, and is sent nothing.'
          runbook: docs/operate/metrics.md#holdpointwebhookstopped

  - name: holdpoint-events
    rules:
      - alert: HoldpointRelayBehind
        expr: max by (workspace) (holdpoint_relay_lag_seconds) > 30
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: 'Events of {{ $labels.workspace }} are {{ $value | humanizeDuration }} late for the bus.'
          runbook: docs/operate/metrics.md#holdpointrelaybehind

      - alert: HoldpointRelayFailing
        expr: max by (workspace) (holdpoint_relay_failing_seconds) > 30
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: 'The relay of {{ $labels.workspace }} has been unable to publish for {{ $value | humanizeDuration }}.'
          runbook: docs/operate/metrics.md#holdpointrelayfailing

      - alert: HoldpointConsumerStuck
        expr: |
          max by (consumer, workspace) (holdpoint_consumer_lag_events) > 0
          unless sum by (consumer, workspace) (rate(holdpoint_consumed_events_total[2m])) > 0
        for: 3m
        labels: { severity: critical }
        annotations:
          summary: '{{ $labels.consumer }} has stopped handling the events of {{ $labels.workspace }}.'
          runbook: docs/operate/metrics.md#holdpointconsumerstuck

      - alert: HoldpointConsumerBehind
        expr: max by (consumer, workspace) (holdpoint_consumer_lag_events) > 10000
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: '{{ $labels.consumer }} is {{ $value | humanize }} events behind in {{ $labels.workspace }}.'
          runbook: docs/operate/metrics.md#holdpointconsumerbehind

      - alert: HoldpointEventsParked
        expr: max by (consumer, workspace) (holdpoint_parked_events) > 0
        labels: { severity: warning }
        annotations:
          summary: '{{ $labels.consumer }} has given up on events of {{ $labels.workspace }}.'
          runbook: docs/operate/metrics.md#holdpointeventsparked

      - alert: HoldpointTimersLate
        expr: |
          max(holdpoint_timer_overdue_seconds) > 30
          or histogram_quantile(0.99, sum by (le) (rate(holdpoint_timer_lateness_seconds_bucket[2m]))) > 5
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: 'Timers are {{ $value | humanizeDuration }} late.'
          runbook: docs/operate/metrics.md#holdpointtimerslate

  - name: holdpoint-disk
    rules:
      - alert: HoldpointDiskLow
        expr: min by (disk) (holdpoint_disk_free_bytes / holdpoint_disk_size_bytes) < 0.1
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: 'The {{ $labels.disk }} disk has only {{ $value | humanizePercentage }} left.'
          runbook: docs/operate/metrics.md#holdpointdisklow

      - alert: HoldpointDiskFillingUp
        expr: |
          min by (disk) (predict_linear(holdpoint_disk_free_bytes[6h], 7 * 86400)) < 0
          and min by (disk) (holdpoint_disk_free_bytes / holdpoint_disk_size_bytes) < 0.5
        for: 1h
        labels: { severity: warning }
        annotations:
          summary: 'At this rate the {{ $labels.disk }} disk is full within a week.'
          runbook: docs/operate/metrics.md#holdpointdiskfillingup

  - name: holdpoint-audit
    rules:
      - alert: HoldpointCheckpointStale
        expr: |
          max by (workspace) (holdpoint_checkpoint_age_seconds) > 60
          and max by (workspace) (holdpoint_checkpoint_lag_events) > 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: '{{ $labels.workspace }} has new events, and no checkpoint for {{ $value | humanizeDuration }}.'
          runbook: docs/operate/metrics.md#holdpointcheckpointstale

      - alert: HoldpointAuditAlert
        expr: max by (workspace) (holdpoint_audit_alerts) > 0
        labels: { severity: critical }
        annotations:
          summary: 'The log of {{ $labels.workspace }} is not what was signed.'
          runbook: docs/operate/metrics.md#holdpointauditalert

# promtool test rules deploy/prometheus/alerts.test.yml
rule_files: [alerts.yml]

tests:
  - name: a process that stays down fires, and a restart does not
    interval: 1m
    input_series:
      - { series: 'up{job="holdpoint", instance="a"}', values: 0x20 }
      - { series: 'up{job="holdpoint", instance="b"}', values: 1x13 0 1x5 }
      - { series: 'up{job="other", instance="c"}', values: 0x20 }
    promql_expr_test:
      - expr: count by (instance) (ALERTS{alertname="HoldpointProcessDown", alertstate="firing"})
        eval_time: 15m
        exp_samples: [{ labels: '{instance="a"}', value: 1 }]

  - name: a needed service that nobody runs fires
    interval: 1m
    input_series:
      - { series: 'holdpoint_ready{component="gate-service"}', values: 1x20 }
      - { series: 'holdpoint_ready{component="redaction-service"}', values: 1x20 }
      - { series: 'holdpoint_ready{component="audit-service"}', values: 1x20 }
    promql_expr_test:
      - expr: count by (component) (ALERTS{alertname="HoldpointServiceMissing", alertstate="firing"})
        eval_time: 15m
        exp_samples: [{ labels: '{component="timeout-service"}', value: 1 }]

  - name: a replica that stays unready fires
    interval: 1m
    input_series:
      - { series: 'holdpoint_ready{instance="a"}', values: 0x20 }
      - { series: 'holdpoint_ready{instance="b"}', values: 1x13 0x1 1x5 }
    promql_expr_test:
      - expr: count by (instance) (ALERTS{alertname="HoldpointNotReady", alertstate="firing"})
        eval_time: 15m
        exp_samples: [{ labels: '{instance="a"}', value: 1 }]

  - name: gauges that no replica can read fire
    interval: 1m
    input_series:
      - { series: 'holdpoint_collector_success{collector="gates", instance="a"}', values: 0x20 }
      - { series: 'holdpoint_collector_success{collector="relay", instance="a"}', values: 0x20 }
      - { series: 'holdpoint_collector_success{collector="relay", instance="b"}', values: 1x20 }
    promql_expr_test:
      - expr: count by (collector) (ALERTS{alertname="HoldpointMetricsUnreadable", alertstate="firing"})
        eval_time: 15m
        exp_samples: [{ labels: '{collector="gates"}', value: 1 }]

  - name: server errors fire
    interval: 1m
    input_series:
      - { series: 'holdpoint_http_requests_total{status="503"}', values: 0+10x20 }
      - { series: 'holdpoint_http_requests_total{status="200"}', values: 0+90x20 }
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertname="HoldpointHttpErrors", alertstate="firing"})
        eval_time: 15m
        exp_samples: [{ labels: '{alertname="HoldpointHttpErrors"}', value: 1 }]

  - name: refusals, and a few server errors, do not
    interval: 1m
    input_series:
      - { series: 'holdpoint_http_requests_total{status="503"}', values: 0+1x20 }
      - { series: 'holdpoint_http_requests_total{status="409"}', values: 0+90x20 }
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertname="HoldpointHttpErrors", alertstate="firing"})
        eval_time: 15m
        exp_samples: []

  - name: a gate that waits for over an hour fires
    interval: 1m
    input_series:
      - { series: 'holdpoint_oldest_pending_gate_age_seconds{workspace="slow"}', values: 3600+60x20 }
      - {
          series: 'holdpoint_oldest_pending_gate_age_seconds{workspace="fine", instance="a"}',
          values: 2000+60x20,
        }
      - {
          series: 'holdpoint_oldest_pending_gate_age_seconds{workspace="fine", instance="b"}',
          values: 2000+60x20,
        }
    promql_expr_test:
      - expr: count by (workspace) (ALERTS{alertname="HoldpointGateWaitingLong", alertstate="firing"})
        eval_time: 15m
        exp_samples: [{ labels: '{workspace="slow"}', value: 1 }]

  - name: expiries fire when there are several, and they outnumber decisions
    interval: 1m
    input_series:
      - { series: 'holdpoint_gates_settled_total{workspace="absent", ending="expired"}', values: 0+1x20 }
      - {
          series: 'holdpoint_gate_decision_seconds_count{workspace="absent", decider="person"}',
          values: 0x20,
        }
      - { series: 'holdpoint_gates_settled_total{workspace="busy", ending="expired"}', values: 0+1x20 }
      - {
          series: 'holdpoint_gate_decision_seconds_count{workspace="busy", decider="person"}',
          values: 0+5x20,
        }
      - { series: 'holdpoint_gates_settled_total{workspace="quiet", ending="expired"}', values: 0x3 1x17 }
      - { series: 'holdpoint_gate_decision_seconds_count{workspace="quiet", decider="person"}', values: 0x20 }
    promql_expr_test:
      - expr: count by (workspace) (ALERTS{alertname="HoldpointGatesExpiring", alertstate="firing"})
        eval_time: 15m
        exp_samples: [{ labels: '{workspace="absent"}', value: 1 }]

  - name: a card that waits fires, and a moving queue does not
    interval: 1m
    input_series:
      - { series: 'holdpoint_oldest_undelivered_card_age_seconds{platform="slack"}', values: 0+60x20 }
      - { series: 'holdpoint_oldest_undelivered_card_age_seconds{platform="discord"}', values: 5x20 }
    promql_expr_test:
      - expr: count by (platform) (ALERTS{alertname="HoldpointCardsUndelivered", alertstate="firing"})
        eval_time: 15m
        exp_samples: [{ labels: '{platform="slack"}', value: 1 }]

  - name: a failed card fires, and a restart does not
    interval: 1m
    input_series:
      - { series: 'holdpoint_cards_failed_total{platform="slack"}', values: 0x10 1x10 }
      - { series: 'holdpoint_cards_failed_total{platform="discord"}', values: 4x10 0x10 }
    promql_expr_test:
      - expr: count by (platform) (ALERTS{alertname="HoldpointCardsFailed", alertstate="firing"})
        eval_time: 15m
        exp_samples: [{ labels: '{platform="slack"}', value: 1 }]

  - name: a delivery that is given up on fires
    interval: 1m
    input_series:
      - { series: 'holdpoint_webhook_attempts_total{result="failed"}', values: 0x10 1x10 }
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertname="HoldpointWebhooksFailed", alertstate="firing"})
        eval_time: 15m
        exp_samples: [{ labels: '{alertname="HoldpointWebhooksFailed"}', value: 1 }]

  - name: one that is being retried does not
    interval: 1m
    input_series:
      - { series: 'holdpoint_webhook_attempts_total{result="retrying"}', values: 0+1x20 }
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertname="HoldpointWebhooksFailed", alertstate="firing"})
        eval_time: 15m
        exp_samples: []

  - name: a relay that is late fires, and a busy one does not
    interval: 1m
    input_series:
      - { series: 'holdpoint_relay_lag_seconds{workspace="late"}', values: 0+60x20 }
      - { series: 'holdpoint_relay_lag_seconds{workspace="busy"}', values: 0.2x20 }
    promql_expr_test:
      - expr: count by (workspace) (ALERTS{alertname="HoldpointRelayBehind", alertstate="firing"})
        eval_time: 15m
        exp_samples: [{ labels: '{workspace="late"}', value: 1 }]

  - name: a relay fires when it goes on failing, and not for a broker's restart
    interval: 1m
    input_series:
      - { series: 'holdpoint_relay_failing_seconds{workspace="stuck"}', values: 0+60x20 }
      - { series: 'holdpoint_relay_failing_seconds{workspace="restarted"}', values: 0x14 40 0x5 }
    promql_expr_test:
      - expr: count by (workspace) (ALERTS{alertname="HoldpointRelayFailing", alertstate="firing"})
        eval_time: 15m
        exp_samples: [{ labels: '{workspace="stuck"}', value: 1 }]

  - name: a consumer fires when it has work and does none
    interval: 1m
    input_series:
      - { series: 'holdpoint_consumer_lag_events{consumer="stuck"}', values: 1x20 }
      - { series: 'holdpoint_consumed_events_total{consumer="stuck"}', values: 7x20 }
      - { series: 'holdpoint_consumer_lag_events{consumer="busy"}', values: 50x20 }
      - { series: 'holdpoint_consumed_events_total{consumer="busy"}', values: 0+100x20 }
      - { series: 'holdpoint_consumer_lag_events{consumer="idle"}', values: 0x20 }
      - { series: 'holdpoint_consumed_events_total{consumer="idle"}', values: 7x20 }
      - { series: 'holdpoint_consumer_lag_events{consumer="never-started"}', values: 1x20 }
    promql_expr_test:
      - expr: count by (consumer) (ALERTS{alertname="HoldpointConsumerStuck", alertstate="firing"})
        eval_time: 15m
        exp_samples:
          [{ labels: '{consumer="stuck"}', value: 1 }, { labels: '{consumer="never-started"}', value: 1 }]

  - name: a long backlog fires, and a short replay does not
    interval: 1m
    input_series:
      - { series: 'holdpoint_consumer_lag_events{consumer="slow"}', values: 20000x20 }
      - { series: 'holdpoint_consumer_lag_events{consumer="replaying"}', values: 0x11 90000-10000x8 }
    promql_expr_test:
      - expr: count by (consumer) (ALERTS{alertname="HoldpointConsumerBehind", alertstate="firing"})
        eval_time: 15m
        exp_samples: [{ labels: '{consumer="slow"}', value: 1 }]

  - name: a parked event fires until it is dealt with
    interval: 1m
    input_series:
      - { series: 'holdpoint_parked_events{consumer="left"}', values: 1x20 }
      - { series: 'holdpoint_parked_events{consumer="retried"}', values: 1x10 stale }
    promql_expr_test:
      - expr: count by (consumer) (ALERTS{alertname="HoldpointEventsParked", alertstate="firing"})
        eval_time: 15m
        exp_samples: [{ labels: '{consumer="left"}', value: 1 }]

  - name: a timer that never fires does
    interval: 1m
    input_series:
      - { series: 'holdpoint_timer_overdue_seconds', values: 0+60x20 }
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertname="HoldpointTimersLate", alertstate="firing"})
        eval_time: 15m
        exp_samples: [{ labels: '{alertname="HoldpointTimersLate"}', value: 1 }]

  - name: so do timers that fire late
    interval: 1m
    input_series:
      - { series: 'holdpoint_timer_lateness_seconds_bucket{le="5"}', values: 0+1x20 }
      - { series: 'holdpoint_timer_lateness_seconds_bucket{le="15"}', values: 0+9x20 }
      - { series: 'holdpoint_timer_lateness_seconds_bucket{le="+Inf"}', values: 0+9x20 }
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertname="HoldpointTimersLate", alertstate="firing"})
        eval_time: 15m
        exp_samples: [{ labels: '{alertname="HoldpointTimersLate"}', value: 1 }]

  - name: prompt timers do not
    interval: 1m
    input_series:
      - { series: 'holdpoint_timer_overdue_seconds', values: 0.1x20 }
      - { series: 'holdpoint_timer_lateness_seconds_bucket{le="1"}', values: 0+9x20 }
      - { series: 'holdpoint_timer_lateness_seconds_bucket{le="+Inf"}', values: 0+9x20 }
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertname="HoldpointTimersLate", alertstate="firing"})
        eval_time: 15m
        exp_samples: []

  - name: an old checkpoint fires only while events wait for one
    interval: 1m
    input_series:
      - { series: 'holdpoint_checkpoint_age_seconds{workspace="stalled"}', values: 0+60x20 }
      - { series: 'holdpoint_checkpoint_lag_events{workspace="stalled"}', values: 3x20 }
      - { series: 'holdpoint_checkpoint_age_seconds{workspace="idle"}', values: 0+60x20 }
      - { series: 'holdpoint_checkpoint_lag_events{workspace="idle"}', values: 0x20 }
      - { series: 'holdpoint_checkpoint_age_seconds{workspace="busy"}', values: 1x20 }
      - { series: 'holdpoint_checkpoint_lag_events{workspace="busy"}', values: 3x20 }
    promql_expr_test:
      - expr: count by (workspace) (ALERTS{alertname="HoldpointCheckpointStale", alertstate="firing"})
        eval_time: 15m
        exp_samples: [{ labels: '{workspace="stalled"}', value: 1 }]

  - name: a difference from what was signed fires at once
    interval: 1m
    input_series:
      - { series: 'holdpoint_audit_alerts{workspace="changed"}', values: 0x14 1x5 }
      - { series: 'holdpoint_audit_alerts{workspace="whole"}', values: 0x20 }
    promql_expr_test:
      - expr: count by (workspace) (ALERTS{alertname="HoldpointAuditAlert", alertstate="firing"})
        eval_time: 15m
        exp_samples: [{ labels: '{workspace="changed"}', value: 1 }]

  - name: a webhook backlog fires when it grows old, and not while it moves
    interval: 1m
    input_series:
      - {
          series: 'holdpoint_oldest_pending_webhook_delivery_age_seconds{workspace="behind"}',
          values: 0+60x20,
        }
      - { series: 'holdpoint_oldest_pending_webhook_delivery_age_seconds{workspace="busy"}', values: 30x20 }
    promql_expr_test:
      - expr: count by (workspace) (ALERTS{alertname="HoldpointWebhooksBehind", alertstate="firing"})
        eval_time: 18m
        exp_samples: [{ labels: '{workspace="behind"}', value: 1 }]

  - name: a stopped webhook fires
    interval: 1m
    input_series:
      - { series: 'holdpoint_webhooks_stopped{workspace="stopped"}', values: 1x20 }
      - { series: 'holdpoint_webhooks_stopped{workspace="well"}', values: 0x20 }
    promql_expr_test:
      - expr: count by (workspace) (ALERTS{alertname="HoldpointWebhookStopped", alertstate="firing"})
        eval_time: 15m
        exp_samples: [{ labels: '{workspace="stopped"}', value: 1 }]

  - name: a disk with under a tenth left fires
    interval: 1m
    input_series:
      - { series: 'holdpoint_disk_size_bytes{disk="data-folder"}', values: 1000x20 }
      - { series: 'holdpoint_disk_free_bytes{disk="data-folder"}', values: 90x20 }
      - { series: 'holdpoint_disk_size_bytes{disk="database"}', values: 1000x20 }
      - { series: 'holdpoint_disk_free_bytes{disk="database"}', values: 110x20 }
    promql_expr_test:
      - expr: count by (disk) (ALERTS{alertname="HoldpointDiskLow", alertstate="firing"})
        eval_time: 15m
        exp_samples: [{ labels: '{disk="data-folder"}', value: 1 }]

  - name: a disk that fills within a week fires, and neither a slower one nor one that is mostly empty
    interval: 1m
    input_series:
      - { series: 'holdpoint_disk_size_bytes{disk="fast"}', values: 100000x130 }
      - { series: 'holdpoint_disk_free_bytes{disk="fast"}', values: 40000-5x130 }
      - { series: 'holdpoint_disk_size_bytes{disk="slow"}', values: 100000x130 }
      - { series: 'holdpoint_disk_free_bytes{disk="slow"}', values: 40000-3x130 }
      - { series: 'holdpoint_disk_size_bytes{disk="roomy"}', values: 100000x130 }
      - { series: 'holdpoint_disk_free_bytes{disk="roomy"}', values: 90000-20x130 }
    promql_expr_test:
      - expr: count by (disk) (ALERTS{alertname="HoldpointDiskFillingUp", alertstate="firing"})
        eval_time: 2h
        exp_samples: [{ labels: '{disk="fast"}', value: 1 }]

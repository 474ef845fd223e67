# The Prometheus of docker-compose.yml.
global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files: [alerts.yml]

scrape_configs:
  - job_name: holdpoint
    static_configs:
      - targets:
          # BEGIN generated targets
          - gate-service:9464
          - redaction-service:9464
          - timeout-service:9464
          - review-service:9464
          - audit-service:9464
          - notifier-webhook:9464
          # END generated
    # These are optional, so they are found by name: one that was never turned on is not reported as down.
    dns_sd_configs:
      - names:
          # BEGIN generated names
          - notifier-telegram
          - notifier-discord
          - notifier-slack
          - notifier-email
          - notifier-push
          # END generated
        type: A
        port: 9464
    relabel_configs:
      - { source_labels: [__address__], regex: '(.+):\d+', target_label: service }
      - { source_labels: [__meta_dns_name], regex: '(.+)', target_label: service }

# Holdpoint on one host, with every service in a container of its own. docs/operate/deploy.md explains it.
#
#   deploy/make-secrets.sh
#   docker compose up --build --wait
#   docker compose run --rm operator workspaces add default
#
# A variable with no value here takes it from your environment, or from a file .env beside this one.
name: holdpoint

x-confined: &confined
  read_only: true
  cap_drop: [ALL]
  security_opt: ['no-new-privileges:true']
  networks: [backend]
  logging:
    driver: local

x-holdpoint: &holdpoint
  <<: *confined
  image: holdpoint:0.2.0
  # It is built here. An image of that name in a registry is somebody else's.
  pull_policy: never
  init: true
  tmpfs: [/tmp]

x-service: &service
  <<: *holdpoint
  restart: unless-stopped
  stop_grace_period: 30s
  depends_on:
    nats: { condition: service_healthy }
    roles: { condition: service_completed_successfully }
  healthcheck:
    test:
      - CMD
      - node
      - -e
      - "fetch('http://127.0.0.1:' + process.env.HOLDPOINT_PORT + '/readyz').then((r) => process.exit(+!r.ok))"
    interval: 10s
    timeout: 5s
    start_period: 60s

x-environment: &environment
  HOLDPOINT_HOST: 0.0.0.0
  HOLDPOINT_PORT: 7420
  HOLDPOINT_METRICS_HOST: 0.0.0.0
  HOLDPOINT_METRICS_PORT: 9464
  HOLDPOINT_LOG_LEVEL:
  HOLDPOINT_STREAM_REPLICAS:
  OTEL_SDK_DISABLED:
  OTEL_RESOURCE_ATTRIBUTES:
  OTEL_EXPORTER_OTLP_ENDPOINT:
  OTEL_EXPORTER_OTLP_HEADERS:
  OTEL_EXPORTER_OTLP_PROTOCOL:
  OTEL_EXPORTER_OTLP_COMPRESSION:
  OTEL_EXPORTER_OTLP_TIMEOUT:
  OTEL_EXPORTER_OTLP_TRACES_ENDPOINT:
  OTEL_EXPORTER_OTLP_TRACES_HEADERS:
  OTEL_EXPORTER_OTLP_TRACES_PROTOCOL:
  OTEL_TRACES_EXPORTER:
  OTEL_TRACES_SAMPLER:
  OTEL_TRACES_SAMPLER_ARG:

services:
  postgres:
    <<: *confined
    image: postgres:17.6-bookworm
    user: postgres
    restart: unless-stopped
    stop_grace_period: 60s
    shm_size: 256mb
    environment:
      POSTGRES_USER: holdpoint
      POSTGRES_DB: holdpoint
      POSTGRES_PASSWORD_FILE: /run/secrets/postgres-password
      POSTGRES_INITDB_ARGS: --data-checksums
    secrets: [postgres-password]
    volumes: ['postgres:/var/lib/postgresql/data']
    tmpfs: [/tmp, '/var/run/postgresql:mode=1777']
    healthcheck:
      # Over TCP, because the server that the image runs while it makes the database answers on its socket.
      test: [CMD, pg_isready, --host=127.0.0.1, --port=5432, --username=holdpoint]
      interval: 5s
      timeout: 5s
      start_period: 60s

  nats:
    <<: *confined
    image: nats:2.11.8-alpine
    restart: unless-stopped
    command: [nats-server, --config, /etc/nats/nats.conf]
    configs:
      - { source: nats, target: /etc/nats/nats.conf }
      - { source: nats-accounts, target: /etc/nats/accounts.conf }
    secrets:
      - { source: nats-passwords, target: /etc/nats/nats-passwords.conf }
      - { source: nats-runners, target: /etc/nats/nats-runners.conf }
    volumes: ['nats:/data']
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, 'http://127.0.0.1:8222/healthz']
      interval: 5s
      timeout: 5s
      start_period: 60s

  # These two run to their end at every start, before any service.
  migrate:
    <<: *holdpoint
    build: { context: ., dockerfile: deploy/Dockerfile }
    command: [admin, migrate]
    depends_on:
      postgres: { condition: service_healthy }
    environment:
      DATABASE_URL_FILE: /run/secrets/operator-database-url
    secrets: [operator-database-url]

  roles:
    <<: *confined
    image: postgres:17.6-bookworm
    user: postgres
    command:
      - sh
      - -c
      - >-
        PGPASSWORD=$$(cat /run/secrets/postgres-password)
        psql --no-psqlrc --quiet --single-transaction --set=ON_ERROR_STOP=1
        --file=/etc/holdpoint/roles.sql --file=/run/secrets/postgres-passwords
    depends_on:
      migrate: { condition: service_completed_successfully }
    environment: { PGHOST: postgres, PGPORT: 5432, PGUSER: holdpoint, PGDATABASE: holdpoint }
    configs:
      - { source: postgres-roles, target: /etc/holdpoint/roles.sql }
    secrets: [postgres-password, postgres-passwords]

  # BEGIN generated services
  gate-service:
    <<: *service
    networks: [backend, outside]
    ports: ['${HOLDPOINT_PUBLISH:-127.0.0.1:7420}:7420']
    command: [serve, gate-service]
    environment:
      <<: *environment
      NATS_URL_FILE: /run/secrets/gate-service-nats-url
      DATABASE_URL_FILE: /run/secrets/gate-service-database-url
      HOLDPOINT_DIGEST_KEYS_FILE: /run/secrets/digest-keys
      HOLDPOINT_OIDC_CLIENT_SECRET_FILE: /run/secrets/oidc-client-secret
      HOLDPOINT_PUBLIC_URL:
      HOLDPOINT_TRACE_URL:
      HOLDPOINT_RATE_LIMIT:
      HOLDPOINT_STREAM_MAX_EVENTS:
      HOLDPOINT_STREAM_MAX_MB:
      HOLDPOINT_STREAM_MAX_DAYS:
      HOLDPOINT_DATABASE_DISK_GB:
      HOLDPOINT_RETENTION_DAYS:
      HOLDPOINT_RETENTION_ARCHIVE:
      HOLDPOINT_OIDC_ISSUER:
      HOLDPOINT_OIDC_CLIENT_ID:
      HOLDPOINT_OIDC_ROLES:
      HOLDPOINT_OIDC_GROUPS:
      HOLDPOINT_OIDC_GROUPS_CLAIM:
      HOLDPOINT_OIDC_SCOPES:
      HOLDPOINT_OIDC_TRUST_SECONDS:
      HOLDPOINT_OIDC_WORKSPACE:
    secrets:
      - gate-service-nats-url
      - gate-service-database-url
      - digest-keys
      - oidc-client-secret

  redaction-service:
    <<: *service
    command: [serve, redaction-service]
    environment:
      <<: *environment
      NATS_URL_FILE: /run/secrets/redaction-service-nats-url
    secrets:
      - redaction-service-nats-url

  timeout-service:
    <<: *service
    command: [serve, timeout-service]
    environment:
      <<: *environment
      NATS_URL_FILE: /run/secrets/timeout-service-nats-url
      DATABASE_URL_FILE: /run/secrets/timeout-service-database-url
    secrets:
      - timeout-service-nats-url
      - timeout-service-database-url

  review-service:
    <<: *service
    networks: [backend, outside]
    command: [serve, review-service]
    environment:
      <<: *environment
      NATS_URL_FILE: /run/secrets/review-service-nats-url
      HOLDPOINT_REVIEW_API_KEY_FILE: /run/secrets/review-api-key
      HOLDPOINT_REVIEW_PROVIDER:
      HOLDPOINT_REVIEW_MODEL:
      HOLDPOINT_REVIEW_URL:
      HOLDPOINT_REVIEW_DEADLINE_SECONDS:
    secrets:
      - review-service-nats-url
      - review-api-key

  audit-service:
    <<: *service
    networks: [backend, outside]
    command: [serve, audit-service]
    environment:
      <<: *environment
      NATS_URL_FILE: /run/secrets/audit-service-nats-url
      DATABASE_URL_FILE: /run/secrets/audit-service-database-url
      HOLDPOINT_SIGNING_KEY_FILE: /run/secrets/signing-key
      HOLDPOINT_PREVIOUS_SIGNING_KEY_FILE: /run/secrets/previous-signing-key
      HOLDPOINT_CHECKPOINT_WEBHOOK_SECRET_FILE: /run/secrets/checkpoint-webhook-secret
      HOLDPOINT_COMPARE_EVERY_SECONDS:
      HOLDPOINT_CHECKPOINT_EVERY_SECONDS:
      HOLDPOINT_CHECKPOINT_CHAT:
      HOLDPOINT_CHECKPOINT_WEBHOOK_URL:
    secrets:
      - audit-service-nats-url
      - audit-service-database-url
      - signing-key
      - previous-signing-key
      - checkpoint-webhook-secret

  notifier-webhook:
    <<: *service
    networks: [backend, outside]
    command: [serve, notifier-webhook]
    environment:
      <<: *environment
      NATS_URL_FILE: /run/secrets/notifier-webhook-nats-url
      DATABASE_URL_FILE: /run/secrets/notifier-webhook-database-url
      HOLDPOINT_WEBHOOK_KEYS_FILE: /run/secrets/webhook-keys
      HOLDPOINT_WEBHOOK_ALLOW_CIDRS:
      HOLDPOINT_WEBHOOK_RETRY_SECONDS:
      HOLDPOINT_WEBHOOK_TIMEOUT_SECONDS:
      HOLDPOINT_WEBHOOK_RETENTION_DAYS:
    secrets:
      - notifier-webhook-nats-url
      - notifier-webhook-database-url
      - webhook-keys

  notifier-telegram:
    <<: *service
    profiles: [telegram]
    networks: [backend, outside]
    command: [serve, notifier-telegram]
    environment:
      <<: *environment
      NATS_URL_FILE: /run/secrets/notifier-telegram-nats-url
      DATABASE_URL_FILE: /run/secrets/notifier-telegram-database-url
      HOLDPOINT_TELEGRAM_TOKEN_FILE: /run/secrets/telegram-token
      HOLDPOINT_TELEGRAM_API_URL:
      HOLDPOINT_TELEGRAM_CHANNELS:
    secrets:
      - notifier-telegram-nats-url
      - notifier-telegram-database-url
      - telegram-token

  notifier-discord:
    <<: *service
    profiles: [discord]
    networks: [backend, outside]
    command: [serve, notifier-discord]
    environment:
      <<: *environment
      NATS_URL_FILE: /run/secrets/notifier-discord-nats-url
      DATABASE_URL_FILE: /run/secrets/notifier-discord-database-url
      HOLDPOINT_DISCORD_TOKEN_FILE: /run/secrets/discord-token
      HOLDPOINT_DISCORD_API_URL:
      HOLDPOINT_DISCORD_CHANNELS:
    secrets:
      - notifier-discord-nats-url
      - notifier-discord-database-url
      - discord-token

  notifier-slack:
    <<: *service
    profiles: [slack]
    networks: [backend, outside]
    command: [serve, notifier-slack]
    environment:
      <<: *environment
      NATS_URL_FILE: /run/secrets/notifier-slack-nats-url
      DATABASE_URL_FILE: /run/secrets/notifier-slack-database-url
      HOLDPOINT_SLACK_BOT_TOKEN_FILE: /run/secrets/slack-bot-token
      HOLDPOINT_SLACK_APP_TOKEN_FILE: /run/secrets/slack-app-token
      HOLDPOINT_SLACK_API_URL:
      HOLDPOINT_SLACK_COLLAPSE:
      HOLDPOINT_SLACK_CHANNELS:
    secrets:
      - notifier-slack-nats-url
      - notifier-slack-database-url
      - slack-bot-token
      - slack-app-token

  notifier-email:
    <<: *service
    profiles: [email]
    networks: [backend, outside]
    command: [serve, notifier-email]
    environment:
      <<: *environment
      NATS_URL_FILE: /run/secrets/notifier-email-nats-url
      DATABASE_URL_FILE: /run/secrets/notifier-email-database-url
      HOLDPOINT_SMTP_URL_FILE: /run/secrets/smtp-url
      HOLDPOINT_EMAIL_FROM:
      HOLDPOINT_EMAIL_GATHER_SECONDS:
      HOLDPOINT_PUBLIC_URL:
    secrets:
      - notifier-email-nats-url
      - notifier-email-database-url
      - smtp-url

  notifier-push:
    <<: *service
    profiles: [push]
    networks: [backend, outside]
    command: [serve, notifier-push]
    environment:
      <<: *environment
      NATS_URL_FILE: /run/secrets/notifier-push-nats-url
      DATABASE_URL_FILE: /run/secrets/notifier-push-database-url
      HOLDPOINT_PUSH_KEY_FILE: /run/secrets/push-key
      HOLDPOINT_PUSH_ALLOW_CIDRS:
      HOLDPOINT_PUBLIC_URL:
    secrets:
      - notifier-push-nats-url
      - notifier-push-database-url
      - push-key

  # END generated

  # The `holdpoint` command with the database owner's rights: docker compose run --rm operator admin token
  operator:
    <<: *holdpoint
    profiles: [operator]
    depends_on:
      postgres: { condition: service_healthy }
    environment:
      DATABASE_URL_FILE: /run/secrets/operator-database-url
    secrets: [operator-database-url]

  jaeger:
    <<: *confined
    image: jaegertracing/jaeger:2.10.0
    profiles: [observability]
    restart: unless-stopped
    networks: [backend, outside]
    ports: ['127.0.0.1:16686:16686']
    tmpfs: [/tmp]

  prometheus:
    <<: *confined
    image: prom/prometheus:v3.5.0
    profiles: [observability]
    restart: unless-stopped
    networks: [backend, outside]
    ports: ['127.0.0.1:9090:9090']
    configs:
      - { source: prometheus, target: /etc/prometheus/prometheus.yml }
      - { source: prometheus-alerts, target: /etc/prometheus/alerts.yml }
    volumes: ['prometheus:/prometheus']
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, 'http://127.0.0.1:9090/-/ready']

  grafana:
    <<: *confined
    image: grafana/grafana:12.1.1
    profiles: [observability]
    restart: unless-stopped
    networks: [backend, outside]
    ports: ['127.0.0.1:3000:3000']
    environment:
      GF_SECURITY_ADMIN_PASSWORD__FILE: /run/secrets/grafana-password
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/holdpoint.json
      GF_ANALYTICS_REPORTING_ENABLED: 'false'
    secrets: [grafana-password]
    configs:
      - { source: grafana-datasources, target: /etc/grafana/provisioning/datasources/holdpoint.yml }
      - { source: grafana-dashboards, target: /etc/grafana/provisioning/dashboards/holdpoint.yml }
      - { source: grafana-dashboard, target: /etc/grafana/dashboards/holdpoint.json }
    volumes: ['grafana:/var/lib/grafana']
    tmpfs: [/tmp]
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, 'http://127.0.0.1:3000/api/health']

networks:
  # No way out. redaction-service, which sees raw arguments, is on this one alone.
  backend: { internal: true }
  outside:

volumes:
  postgres:
  nats:
  prometheus:
  grafana:

configs:
  nats: { file: deploy/nats/nats.conf }
  nats-accounts: { file: deploy/nats/accounts.conf }
  postgres-roles: { file: deploy/helm/holdpoint/files/roles.sql }
  prometheus: { file: deploy/prometheus/prometheus.yml }
  prometheus-alerts: { file: deploy/prometheus/alerts.yml }
  grafana-datasources: { file: deploy/grafana/datasources.yml }
  grafana-dashboards: { file: deploy/grafana/dashboards.yml }
  grafana-dashboard: { file: deploy/grafana/dashboard.json }

# deploy/make-secrets.sh makes every one of these.
secrets:
  grafana-password: { file: secrets/grafana-password }
  postgres-password: { file: secrets/postgres-password }
  postgres-passwords: { file: secrets/postgres-passwords.sql }
  nats-passwords: { file: secrets/nats-passwords.conf }
  nats-runners: { file: secrets/nats-runners.conf }
  operator-database-url: { file: secrets/operator-database-url }
  # BEGIN generated secrets
  gate-service-nats-url: { file: secrets/gate-service-nats-url }
  gate-service-database-url: { file: secrets/gate-service-database-url }
  digest-keys: { file: secrets/digest-keys }
  oidc-client-secret: { file: secrets/oidc-client-secret }
  redaction-service-nats-url: { file: secrets/redaction-service-nats-url }
  timeout-service-nats-url: { file: secrets/timeout-service-nats-url }
  timeout-service-database-url: { file: secrets/timeout-service-database-url }
  review-service-nats-url: { file: secrets/review-service-nats-url }
  review-api-key: { file: secrets/review-api-key }
  audit-service-nats-url: { file: secrets/audit-service-nats-url }
  audit-service-database-url: { file: secrets/audit-service-database-url }
  signing-key: { file: secrets/signing-key }
  previous-signing-key: { file: secrets/previous-signing-key }
  checkpoint-webhook-secret: { file: secrets/checkpoint-webhook-secret }
  notifier-webhook-nats-url: { file: secrets/notifier-webhook-nats-url }
  notifier-webhook-database-url: { file: secrets/notifier-webhook-database-url }
  webhook-keys: { file: secrets/webhook-keys }
  notifier-telegram-nats-url: { file: secrets/notifier-telegram-nats-url }
  notifier-telegram-database-url: { file: secrets/notifier-telegram-database-url }
  telegram-token: { file: secrets/telegram-token }
  notifier-discord-nats-url: { file: secrets/notifier-discord-nats-url }
  notifier-discord-database-url: { file: secrets/notifier-discord-database-url }
  discord-token: { file: secrets/discord-token }
  notifier-slack-nats-url: { file: secrets/notifier-slack-nats-url }
  notifier-slack-database-url: { file: secrets/notifier-slack-database-url }
  slack-bot-token: { file: secrets/slack-bot-token }
  slack-app-token: { file: secrets/slack-app-token }
  notifier-email-nats-url: { file: secrets/notifier-email-nats-url }
  notifier-email-database-url: { file: secrets/notifier-email-database-url }
  smtp-url: { file: secrets/smtp-url }
  notifier-push-nats-url: { file: secrets/notifier-push-nats-url }
  notifier-push-database-url: { file: secrets/notifier-push-database-url }
  push-key: { file: secrets/push-key }
  # END generated

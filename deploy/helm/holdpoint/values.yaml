# docs/operate/deploy.md says how to install this chart.

image:
  # Build deploy/Dockerfile, push it to your registry, and name it here. There is no default, because a bare name
  # would pull somebody else's image.
  repository: ''
  # Defaults to the chart's appVersion.
  tag: ''
  # Wins over the tag.
  digest: ''
  pullPolicy: IfNotPresent
  pullSecrets: []

# A Secret that you make, with the files that deploy/make-secrets.sh writes. Each pod mounts only its own keys.
secretName: holdpoint

# A Secret with certificates for Postgres and NATS, which every pod mounts at /run/holdpoint/tls.
tlsSecretName: ''

# Where people reach the web app. Defaults to the ingress's address.
publicUrl: ''

# Settings for every service. Secrets do not go here, but under a service's `secrets`.
env: {}

ingress:
  enabled: false
  host: ''
  className: ''
  tlsSecretName: ''
  # The controller must take bodies of 8 MiB, wait over 60 seconds for an answer, and buffer nothing.
  annotations: {}

# For the Prometheus Operator.
podMonitor:
  enabled: false
  labels: {}

# Runs before every install and upgrade, as the database's owner.
migration:
  databaseUrlKey: operator-database-url
  deadlineSeconds: 1800
  resources:
    requests: { cpu: 100m, memory: 192Mi }
    limits: { memory: 512Mi }
  # Then makes a Postgres role for each service, for which the owner needs CREATEROLE.
  roles:
    enabled: true
    passwordsKey: postgres-passwords.sql

# Any of these can also be set for one service. The migration takes the last three.
defaults:
  replicas: 2
  # No CPU limit: throttling would delay verdicts.
  resources:
    requests: { cpu: 50m, memory: 192Mi }
    limits: { memory: 512Mi }
  podAnnotations: {}
  priorityClassName: ''
  affinity: {}
  nodeSelector: {}
  tolerations: []

# `secrets` maps a setting to a key of the Secret. The service reads it from a file, or an OTEL_ one from its
# environment.
services:
  # BEGIN generated services
  gate-service:
    enabled: true
    resources:
      requests: { cpu: 250m, memory: 256Mi }
      limits: { memory: 1Gi }
    secrets:
      NATS_URL: gate-service-nats-url
      DATABASE_URL: gate-service-database-url
      HOLDPOINT_DIGEST_KEYS: digest-keys
  redaction-service:
    enabled: true
    secrets:
      NATS_URL: redaction-service-nats-url
  timeout-service:
    enabled: true
    secrets:
      NATS_URL: timeout-service-nats-url
      DATABASE_URL: timeout-service-database-url
  review-service:
    enabled: false
    secrets:
      NATS_URL: review-service-nats-url
  audit-service:
    enabled: true
    secrets:
      NATS_URL: audit-service-nats-url
      DATABASE_URL: audit-service-database-url
      HOLDPOINT_SIGNING_KEY: signing-key
  notifier-webhook:
    enabled: true
    secrets:
      NATS_URL: notifier-webhook-nats-url
      DATABASE_URL: notifier-webhook-database-url
      HOLDPOINT_WEBHOOK_KEYS: webhook-keys
  notifier-telegram:
    enabled: false
    secrets:
      NATS_URL: notifier-telegram-nats-url
      DATABASE_URL: notifier-telegram-database-url
      HOLDPOINT_TELEGRAM_TOKEN: telegram-token
  notifier-discord:
    enabled: false
    secrets:
      NATS_URL: notifier-discord-nats-url
      DATABASE_URL: notifier-discord-database-url
      HOLDPOINT_DISCORD_TOKEN: discord-token
  notifier-slack:
    enabled: false
    secrets:
      NATS_URL: notifier-slack-nats-url
      DATABASE_URL: notifier-slack-database-url
      HOLDPOINT_SLACK_BOT_TOKEN: slack-bot-token
      HOLDPOINT_SLACK_APP_TOKEN: slack-app-token
  notifier-email:
    enabled: false
    secrets:
      NATS_URL: notifier-email-nats-url
      DATABASE_URL: notifier-email-database-url
      HOLDPOINT_SMTP_URL: smtp-url
  notifier-push:
    enabled: false
    secrets:
      NATS_URL: notifier-push-nats-url
      DATABASE_URL: notifier-push-database-url
      HOLDPOINT_PUSH_KEY: push-key
  # END generated

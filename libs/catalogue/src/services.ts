// Every service. After a change here, run `npm run generate`.
import * as notifier from './service';

export const SERVICES: readonly notifier.Service[] = [
  {
    name: 'gate-service',
    schema: 'gate',
    key: 'digest',
    secrets: ['HOLDPOINT_OIDC_CLIENT_SECRET'],
    servesApi: true,
    asks: [
      'redaction-service.*',
      'review-service.describe',
      'audit-service.*',
      'notifier-webhook.*',
      '*.describe-bot',
      '*.describe-surface',
      '*.send-test',
      'notifier-push.admit-device',
      '*.retry-parked',
      '*.catch-up',
      'gate-service.changed',
      'bus.new-stream',
      // Where nobody answers here, it prints a runner's account for the operator.
      'launcher.set-runner-user',
    ],
    publishes: [
      'holdpoint.events.>',
      '$JS.API.STREAM.NAMES',
      '$JS.API.STREAM.CREATE.*',
      '$JS.API.STREAM.INFO.*',
      '$JS.API.STREAM.MSG.GET.*',
      // Bounding a stream, and raising the number of its replicas
      '$JS.API.STREAM.UPDATE.*',
      // Starting a stream in the middle of a long log
      '$JS.API.STREAM.PURGE.*',
      // Finding what each consumer has missed
      '$JS.API.CONSUMER.LIST.*',
      // Remaking a stream after a restore
      '$JS.API.STREAM.DELETE.*',
      // Erasure
      '$JS.API.STREAM.MSG.DELETE.*',
      // Runners' consumers
      '$JS.API.CONSUMER.CREATE.*.*.holdpoint.events.>',
      '$JS.API.CONSUMER.INFO.*.*',
      '$JS.API.CONSUMER.DELETE.*.*',
    ],
  },
  { name: 'redaction-service', isEnclosed: true },
  {
    name: 'timeout-service',
    schema: 'timeout',
    asks: ['gate-service.settle-due', 'gate-service.list-timers'],
    consumesEvents: true,
    isEnclosed: true,
  },
  {
    name: 'review-service',
    secrets: ['HOLDPOINT_REVIEW_API_KEY'],
    asks: ['gate-service.read-gate', 'gate-service.record-review'],
    consumesEvents: true,
    isIdleByDefault: true,
  },
  {
    name: 'audit-service',
    schema: 'audit',
    key: 'signing',
    secrets: ['HOLDPOINT_PREVIOUS_SIGNING_KEY', 'HOLDPOINT_CHECKPOINT_WEBHOOK_SECRET'],
    asks: ['*.post-text'],
  },
  {
    name: 'notifier-webhook',
    schema: 'webhook',
    key: 'webhook',
    consumesEvents: true,
    asks: ['gate-service.read-event'],
    publishes: ['$JS.API.STREAM.MSG.GET.*'],
  },
  notifier.chat('telegram', 'HOLDPOINT_TELEGRAM_TOKEN'),
  notifier.chat('discord', 'HOLDPOINT_DISCORD_TOKEN'),
  notifier.chat('slack', 'HOLDPOINT_SLACK_BOT_TOKEN', 'HOLDPOINT_SLACK_APP_TOKEN'),
  notifier.personal('email', 'HOLDPOINT_SMTP_URL'),
  notifier.personal('push', 'HOLDPOINT_PUSH_KEY', 'unlink-account'),
];

import { auditSchema } from '@holdpoint/audit-service';
import { notifierSchema } from '@holdpoint/cards';
import type { Schema } from '@holdpoint/database';
import { gateSchema } from '@holdpoint/gate-service';
import { webhookSchema } from '@holdpoint/notifier-webhook';
import { timeoutSchema } from '@holdpoint/timeout-service';
import type { ServiceName } from '../server/options';

/** By service, so that a new one does not compile until it says what there is to migrate and to back up. */
const OF_SERVICE: Record<ServiceName, Schema | null> = {
  'gate-service': gateSchema,
  'redaction-service': null,
  'timeout-service': timeoutSchema,
  'review-service': null,
  'audit-service': auditSchema,
  'notifier-telegram': notifierSchema('telegram'),
  'notifier-discord': notifierSchema('discord'),
  'notifier-slack': notifierSchema('slack'),
  'notifier-webhook': webhookSchema,
};

export const SCHEMAS = Object.values(OF_SERVICE).filter((schema) => schema !== null);

/** An installation is whole without a notifier, whose schema is made when it first starts. */
export const isOptional = (schema: Schema) =>
  Object.entries(OF_SERVICE).some(([service, own]) => own === schema && service.startsWith('notifier-'));

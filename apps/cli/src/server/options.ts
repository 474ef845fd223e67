export const SERVICE_NAMES = [
  'gate-service',
  'redaction-service',
  'timeout-service',
  'review-service',
  'audit-service',
  'notifier-telegram',
  'notifier-discord',
  'notifier-slack',
  'notifier-webhook',
] as const;
export type ServiceName = (typeof SERVICE_NAMES)[number];

export const DEFAULT_PORT = 7420;

export interface ServerOptions {
  data?: string;
  host: string;
  port?: number;
  embedded?: boolean;
}

export const DATA_HELP =
  'The data folder (default: HOLDPOINT_DATA, or ~/.holdpoint, or /var/lib/holdpoint for root)';

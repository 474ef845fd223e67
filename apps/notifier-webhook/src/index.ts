export { webhookNotifier, webhookSchema } from './webhook-notifier';

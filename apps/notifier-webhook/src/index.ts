export { webhookNotifier } from './webhook-notifier';

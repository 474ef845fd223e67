export { webhookNotifier } from './webhook-notifier';
export { dropWebhooks, webhooksNotUnder } from './store/operator';
export { webhookSchema } from './store/schema';

export { webhookNotifier, webhookSchema } from './webhook-notifier';
export { dropWebhooks, webhooksNotUnder } from './store/operator';

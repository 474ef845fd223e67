import { Module } from '@nestjs/common';
import { WebhooksController } from './webhooks.controller';

export { assertFilterFits } from './filter';
export { PATIENTLY } from './webhooks.controller';

/** The API of notifier-webhook. */
@Module({ controllers: [WebhooksController] })
export class WebhooksModule {}

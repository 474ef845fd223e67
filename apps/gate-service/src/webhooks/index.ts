import { Module } from '@nestjs/common';
import { WebhooksController } from './webhooks.controller';

/** The API of notifier-webhook. */
@Module({ controllers: [WebhooksController] })
export class WebhooksModule {}

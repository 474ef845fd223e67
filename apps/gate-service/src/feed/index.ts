import { Module } from '@nestjs/common';
import { FeedController } from './feed.controller';

/** The log as it grows, for pages and programs. */
@Module({ controllers: [FeedController] })
export class FeedModule {}

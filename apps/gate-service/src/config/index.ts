import { Module } from '@nestjs/common';
import { MaskingModule } from '../masking';
import { ConfigController } from './config.controller';
import { Secrets } from './secrets';
import { Webhooks } from './webhooks';

/** A workspace's configuration as one document: applying it, and writing it out. */
@Module({ imports: [MaskingModule], controllers: [ConfigController], providers: [Secrets, Webhooks] })
export class ConfigModule {}

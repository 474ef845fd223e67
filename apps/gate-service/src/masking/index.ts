import { Module } from '@nestjs/common';
import { MaskingController } from './masking.controller';
import { Redaction } from './redaction';

export { Redaction } from './redaction';

/** The way to redaction-service, and a workspace's own patterns. */
@Module({ controllers: [MaskingController], providers: [Redaction], exports: [Redaction] })
export class MaskingModule {}

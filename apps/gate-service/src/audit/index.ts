import { Module } from '@nestjs/common';
import { GatesModule } from '../gates';
import { AuditController } from './audit.controller';
import { LogReader } from './log-reader';

/** Exports, proofs and receipts. */
@Module({ imports: [GatesModule], controllers: [AuditController], providers: [LogReader] })
export class AuditModule {}

import { Module } from '@nestjs/common';
import { GatesModule } from '../gates';
import { DelegationController } from './delegation.controller';
import { Delegations } from './delegations';

/** What an agent that hands out work may read of it. Its verdicts are in `verdicts`. */
@Module({ imports: [GatesModule], controllers: [DelegationController], providers: [Delegations] })
export class DelegationModule {}

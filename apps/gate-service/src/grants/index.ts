import { Module } from '@nestjs/common';
import { GrantQueries } from './grants';
import { GrantsController } from './grants.controller';

export { endGrants, liveGrants, makeRoomForGrant } from './grants';
export { expectGrants, GRANT_TABLES, GrantProjection, grantUses } from './projection';

/** "Always in this project": the grants that outlive their task. */
@Module({ controllers: [GrantsController], providers: [GrantQueries] })
export class GrantsModule {}

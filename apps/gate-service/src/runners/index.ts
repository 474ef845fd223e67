import { Module } from '@nestjs/common';
import { AsksModule } from '../asks';
import { GatesModule } from '../gates';
import { NatsUsers } from './nats-users';
import { RunnerOperations } from './runner-operations';
import { RunnerSubjects } from './runner-subjects';

export { NatsUsers } from './nats-users';

/** Runners on NATS. */
@Module({
  imports: [AsksModule, GatesModule],
  providers: [RunnerOperations, NatsUsers, RunnerSubjects],
  exports: [NatsUsers],
})
export class RunnersModule {}

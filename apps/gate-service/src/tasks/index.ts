import { Module } from '@nestjs/common';
import { GatesModule } from '../gates';
import { MaskingModule } from '../masking';
import { TaskCommandsController } from './commands.controller';
import { TaskQueriesController } from './queries.controller';

export { MESSAGE_TABLES, MessageProjection } from './messages';

/** Starting, stopping and messaging tasks. */
@Module({
  imports: [GatesModule, MaskingModule],
  controllers: [TaskCommandsController, TaskQueriesController],
})
export class TasksModule {}

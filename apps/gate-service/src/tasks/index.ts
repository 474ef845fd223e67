import { Module } from '@nestjs/common';
import { GatesModule } from '../gates';
import { MaskingModule } from '../masking';
import { TaskCommands } from './task-commands';
import { TaskQueries } from './task-queries';
import { TasksController } from './tasks.controller';

export { MESSAGE_TABLES, MessageProjection } from './messages';

/** Starting, stopping and messaging tasks. */
@Module({
  imports: [GatesModule, MaskingModule],
  controllers: [TasksController],
  providers: [TaskCommands, TaskQueries],
})
export class TasksModule {}

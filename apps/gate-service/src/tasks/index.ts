import { Module } from '@nestjs/common';
import { GatesModule } from '../gates';
import { MaskingModule } from '../masking';
import { SearchModule } from '../search';
import { TaskCommandsController } from './commands.controller';
import { TaskQueriesController } from './queries.controller';

export { MESSAGE_TABLES, MessageProjection } from './messages';

/** Starting, stopping and messaging tasks. */
@Module({
  imports: [SearchModule, GatesModule, MaskingModule],
  controllers: [TaskCommandsController, TaskQueriesController],
})
export class TasksModule {}

import { Module } from '@nestjs/common';
import { GatesModule } from '../gates';
import { MaskingModule } from '../masking';
import { SearchModule } from '../search';
import { TaskCommandsController } from './commands.controller';
import { TaskQueriesController } from './queries.controller';
import { RestartController } from './restart.controller';
import { TaskViews } from './views';

export { dropMessages, MESSAGE_TABLES, MessageProjection } from './messages';
export { RESTART_TABLES } from './restarts';

/** Starting, stopping, restarting and messaging tasks. */
@Module({
  imports: [SearchModule, GatesModule, MaskingModule],
  controllers: [TaskCommandsController, TaskQueriesController, RestartController],
  providers: [TaskViews],
})
export class TasksModule {}

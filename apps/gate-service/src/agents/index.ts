import { Module } from '@nestjs/common';
import { MaskingModule } from '../masking';
import { RunnersModule } from '../runners';
import { AgentsController } from './agents.controller';

export { addAgent, changeAgent, createAgent, removeAgent } from './agents';

/** Adding, changing and removing agents. */
@Module({ imports: [MaskingModule, RunnersModule], controllers: [AgentsController] })
export class AgentsModule {}

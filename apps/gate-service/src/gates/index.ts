import { Module } from '@nestjs/common';
import { SearchModule } from '../search';
import { GateCommands } from './commands';
import { FreshGates } from './fresh-gates';
import { GateQueries } from './gate-queries';
import { GateReader } from './gate-reader';
import { GatesController } from './gates.controller';
import { Leases } from './leases';
import { Presence } from './presence';
import { Reindexer } from './reindexer';
import { RidingMessages } from './riding-messages';
import { ServiceCallsController } from './service-calls.controller';
import { StandingBy } from './standing-by';

export { gatesAtStake, recheckPendingGates } from './at-stake';
export { GateCommands, openGates, recheck, runCommand, tasksWithOpenWork } from './commands';
export { isSameCard, readDeliveries } from './deliveries';
export { dropGatesAndTasks } from './drop';
export { foldGate } from './gate-table';
export {
  cardsStream,
  formsOfKey,
  gateIdOf,
  gateIdOfStream,
  gateStream,
  HAS_KEY,
  taskIdOf,
  taskStream,
} from './ids';
export { withKnownOwner } from './owner';
export { expecting, expectOpening, gateIn, GateProjection, taskIn, TaskProjection } from './projections';
export { coordinates, workFor } from './readers';
export { logRefusal } from './refusal-log';
export { gateAfter, orThrow, refusalOf, unlessErased } from './refusals';
export { GATE_TABLES } from './tables';
export { ERASED, keptUpToDate, parseTask, TASK_COLUMNS, type TaskRow } from './task-table';
export { traceGate } from './trace';
export { personCalled } from './verdict-filter';
export { GateQueries, GateReader, Presence, Reindexer, RidingMessages, StandingBy };

/** The aggregate's home: it stores, reads and waits for gates, and runs the other features' commands on them. */
@Module({
  imports: [SearchModule],
  controllers: [GatesController, ServiceCallsController],
  providers: [
    GateCommands,
    GateQueries,
    GateReader,
    FreshGates,
    Presence,
    Leases,
    Reindexer,
    RidingMessages,
    StandingBy,
  ],
  exports: [GateCommands, GateQueries, GateReader, Presence, Reindexer, RidingMessages, StandingBy],
})
export class GatesModule {}

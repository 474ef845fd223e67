export { gateService } from './gate-service';
export * from './operator';
export { gateSchema } from './features';
export { markStreamsStale } from './relay';
export { KEPT, type Pruned } from './retention';

export { gateService } from './gate-service';
export { Operator } from './operator';
export { gateSchema } from './store/migrations';

export { gateService } from './gate-service';
export { Operator } from './operator';

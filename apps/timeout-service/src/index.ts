export { timeoutSchema, timeoutService } from './timeout-service';

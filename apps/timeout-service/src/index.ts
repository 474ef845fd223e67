export { timeoutService } from './timeout-service';

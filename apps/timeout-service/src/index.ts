export { timeoutService } from './timeout-service';
export { timeoutSchema } from './schema';

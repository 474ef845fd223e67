export { redactionService } from './redaction-service';

export { auditSchema, auditService } from './audit-service';

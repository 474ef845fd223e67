export { auditService } from './audit-service';
export { allOrigins, retireOrigins, workspacesNotSignedBy } from './operator';
export { auditSchema } from './schema';

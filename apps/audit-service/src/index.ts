export { auditSchema, auditService } from './audit-service';
export { allOrigins, retireOrigins, workspacesNotSignedBy } from './operator';

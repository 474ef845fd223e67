// The verifiable log: its export, checkpoints, proofs and receipts. docs/verify/audit.md has the formats.
import { z } from 'zod';
import { command } from './command';
import { AnyEvent, Tombstone } from './events';
import { Slug, Time } from './fields';
import { ANYONE, AUDITOR, type Route } from './route';

const position = z
  .string()
  .regex(/^\d{1,15}$/, 'must be a position in the log: a whole number')
  .transform(Number);
const Proof = z.array(z.base64()).describe("RFC 6962's hashes, from the leaves up");
const SignedNote = z.string().describe('A C2SP checkpoint, as a signed note');

export const AuditAlert = z.object({
  kind: z.enum([
    /** A row of the log is not what was signed. */
    'changed',
    /** A row of the log is gone. */
    'missing',
    /** A row is a tombstone that no erasure or pruning names. */
    'unexplained_tombstone',
    /** The log has lost the end of what was signed. Nothing more is signed, and the service is not ready. */
    'behind',
    /** audit-service's own tables do not match its last checkpoint. */
    'tree_damaged',
    /** The last checkpoint is not by a key that audit-service has. Nothing more is signed. */
    'unknown_key',
  ]),
  position: z.int().nullable().describe('The first position at which it was seen'),
  detail: z.string().describe('What is wrong and what to do, for a person. It holds no text of the log.'),
  raisedAt: Time,
  endedAt: Time.nullable().describe('Null while it lasts'),
});
export type AuditAlert = z.infer<typeof AuditAlert>;

export const CheckpointDelivery = z.object({
  target: z.enum(['file', 'webhook', 'chat']),
  size: z.int().nullable().describe('Of the last checkpoint that arrived'),
  sentAt: Time.nullable(),
  failure: z.string().nullable().describe('Why the last attempt failed, if it did'),
});
export type CheckpointDelivery = z.infer<typeof CheckpointDelivery>;

/** The server's own word on its log. Only `holdpoint audit verify` needs no trust in the server. */
export const AuditState = z
  .object({
    status: z
      .enum(['verified', 'comparing', 'alert'])
      .describe('`alert` while any alert lasts; `comparing` until the log has been compared once'),
    origin: z.string(),
    key: z.string().describe('The verifier key'),
    logSize: z.int().describe('The last position in the log. A checkpoint follows within about a second.'),
    checkpoint: z.object({ size: z.int(), root: z.base64(), signedAt: Time }),
    comparison: z
      .object({ size: z.int(), finishedAt: Time })
      .nullable()
      .describe('The last whole comparison of the log with the signed tree'),
    alerts: z.array(AuditAlert).describe('Those that last, then the latest that have ended'),
    deliveries: z.array(CheckpointDelivery).describe('Empty where checkpoints are sent nowhere'),
  })
  .meta({ id: 'AuditState' });
export type AuditState = z.infer<typeof AuditState>;

export const InclusionProof = z.object({ position: z.int(), size: z.int(), proof: Proof });
export type InclusionProof = z.infer<typeof InclusionProof>;

export const ConsistencyProof = z.object({ from: z.int(), to: z.int(), proof: Proof });
export type ConsistencyProof = z.infer<typeof ConsistencyProof>;

/** One gate's events, each proved to be in a signed checkpoint. Saved as JSON, `holdpoint audit verify` takes it. */
export const Receipt = z
  .object({
    format: z.literal('holdpoint.receipt.v1'),
    checkpoint: SignedNote,
    events: z
      .array(z.object({ line: z.string().describe('The event, exactly as it is exported'), proof: Proof }))
      .min(1),
  })
  .meta({ id: 'Receipt' });
export type Receipt = z.infer<typeof Receipt>;

const ExportQuery = z.strictObject({
  after: position.optional().describe('Exclusive'),
  until: position.optional().describe('Inclusive'),
});
const treeSize = position.optional().describe("A checkpoint's size. By default, the newest one's.");
const InclusionQuery = z.strictObject({ position, size: treeSize });
const ConsistencyQuery = z.strictObject({ from: position, to: treeSize });

// prettier-ignore
export const AUDIT_ROUTES = {
  exportLog: { at: 'GET /v1/audit/events', summary: 'The log between two positions, one stored event a line', roles: AUDITOR, query: ExportQuery, answer: z.union([AnyEvent, Tombstone]), gives: 'application/x-ndjson' },
  getCheckpoint: { at: 'GET /v1/audit/checkpoint', summary: 'The newest signed checkpoint', roles: AUDITOR, answer: SignedNote, gives: 'text/plain' },
  getVerifierKey: { at: 'GET /v1/audit/key', summary: 'The key that verifies checkpoints', roles: AUDITOR, answer: z.string(), gives: 'text/plain' },
  getAuditState: { at: 'GET /v1/audit/state', summary: 'Whether the log still matches what was signed', roles: AUDITOR, answer: AuditState },
  getInclusionProof: { at: 'GET /v1/audit/proofs/inclusion', summary: 'Prove that an event is in a checkpoint', roles: AUDITOR, query: InclusionQuery, answer: InclusionProof },
  getConsistencyProof: { at: 'GET /v1/audit/proofs/consistency', summary: 'Prove that a checkpoint extends an earlier one', roles: AUDITOR, query: ConsistencyQuery, answer: ConsistencyProof },
  getReceipt: { at: 'GET /v1/gates/{id}/receipt', summary: "A gate's events, proved to be in the log", roles: ANYONE, answer: Receipt },
} as const satisfies Record<string, Route>;

const OfLog = z.object({ workspace: Slug });
const Size = z.int().min(0);

export const AUDIT_COMMANDS = {
  readCheckpoint: command<{ checkpoint: string; key: string }>()('audit-service', 'read-checkpoint', OfLog),
  readAuditState: command<AuditState>()('audit-service', 'read-state', OfLog),
  /** With no `size`, against the newest checkpoint, which is first brought up to date. */
  proveInclusion: command<{ checkpoint: string; size: number; proofs: string[][] }>()(
    'audit-service',
    'prove-inclusion',
    OfLog.extend({ positions: z.array(Size).min(1), size: Size.optional() }),
  ),
  proveConsistency: command<ConsistencyProof>()(
    'audit-service',
    'prove-consistency',
    OfLog.extend({ from: Size, to: Size.optional() }),
  ),
  /** The workspaces whose log has lost events that were signed. */
  listLogsBehind: command<{ workspaces: string[] }>()('audit-service', 'list-logs-behind', z.object({})),
};

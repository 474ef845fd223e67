// What services ask of each other by request/reply. No stream captures these subjects: they carry raw calls.
import { z } from 'zod';
import { AUDIT_COMMANDS } from './audit';
import { CHAT_COMMANDS } from './chat';
import { command, type ReplyOf, type RequestOf } from './command';
import { AnyJson, Id, Slug } from './fields';
import { type Gate, Review } from './gate';
import { type Inspection, MaskPattern } from './inspection';
import type { Json } from './json';
import { NOTIFICATION_COMMANDS } from './notifications';
import { PARKED_COMMANDS } from './parked';
import { STREAM_COMMANDS } from './streams';
import type { FieldError } from './problem';
import { GateRequest } from './requests';
import { WEBHOOK_COMMANDS } from './webhooks';

const patterns = z.array(MaskPattern);
const OfGate = z.object({ workspace: Slug, gateId: Id });
const OfAgent = z.object({ workspace: Slug, agent: Slug });

export interface Timer {
  workspace: string;
  gateId: string;
  /** The version of the gate that `dueAt` belongs to. */
  version: number;
  dueAt: string | null;
}

export const COMMANDS = {
  /** Masks every text of a request, keeping its shape, and rates the raw call. */
  inspect: command<{ request: GateRequest; inspection: Inspection }>()(
    'redaction-service',
    'inspect',
    z.object({ request: GateRequest, patterns }),
  ),
  /** Masks every string in a value: notes, answers, outcomes, messages. */
  mask: command<{ value: Json; masked: boolean }>()(
    'redaction-service',
    'mask',
    z.object({ value: AnyJson, patterns }),
  ),
  /** Paths are within `{patterns}`. */
  checkPatterns: command<{ errors: FieldError[] }>()(
    'redaction-service',
    'check-patterns',
    z.object({ patterns }),
  ),

  readGate: command<Gate>()('gate-service', 'read-gate', OfGate),
  /** Applies whatever is due on each gate, and says when to ask again. A gate that does not exist is never due. */
  settleDue: command<{ timers: Timer[] }>()(
    'gate-service',
    'settle-due',
    z.object({ workspace: Slug, gateIds: z.array(Id).max(500) }),
  ),
  /** Every gate with something due, of all workspaces, a page at a time. */
  listTimers: command<{ timers: Timer[]; nextCursor: string | null }>()(
    'gate-service',
    'list-timers',
    z.object({ cursor: z.string().nullable() }),
  ),
  /** Does nothing to a gate that no longer awaits a model. */
  recordReview: command<Gate>()(
    'gate-service',
    'record-review',
    OfGate.extend({ review: Review.omit({ at: true }) }),
  ),

  /** `model` is null when none is configured. A review that takes longer than `deadlineSeconds` goes to a person. */
  describeReviewer: command<{ model: string | null; deadlineSeconds: number }>()(
    'review-service',
    'describe',
    z.object({}),
  ),

  /** Answered by `holdpoint up` for the broker that it runs. A null password removes the user. */
  setRunnerUser: command<{ url: string }>()(
    'launcher',
    'set-runner-user',
    OfAgent.extend({ password: z.string().nullable() }),
  ),

  ...CHAT_COMMANDS,
  ...NOTIFICATION_COMMANDS,
  ...AUDIT_COMMANDS,
  ...WEBHOOK_COMMANDS,
  ...PARKED_COMMANDS,
  ...STREAM_COMMANDS,
};

/** The payload and the result of a command's handler. */
export type Payloads = { [Name in keyof typeof COMMANDS]: RequestOf<(typeof COMMANDS)[Name]> };
export type Reply<Name extends keyof typeof COMMANDS> = Promise<ReplyOf<(typeof COMMANDS)[Name]>>;

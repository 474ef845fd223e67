// What a run leaves for the checker. It is plain data, and is saved as it is when a seed fails.
import type { Gate, GateStatus } from '@holdpoint/contracts';

export type Verdict = 'approve' | 'reject';

/** A gate as one answer showed it. */
export interface Sight {
  id: string;
  status: GateStatus;
  decision?: { verdict: Verdict; by: string; at: string };
  claimedAt?: string;
  outcome?: string;
}

export const sightOf = ({ id, status, decision, claim }: Gate): Sight => ({
  id,
  status,
  decision: decision ? { verdict: decision.verdict, by: decision.by.name, at: decision.at } : undefined,
  claimedAt: claim?.at,
  outcome: claim?.outcome?.result,
});

export const OPERATION_KINDS = [
  'open',
  'wait',
  'read',
  'decide',
  'tap',
  'claim',
  'outcome',
  'withdraw',
  'revoke',
  'end',
  'checkpoint',
] as const;

/** What a runner says of a call under its coordinator's rule. Only the first kind is that agent's to decide. */
export type Work = 'routine' | 'high impact' | 'safety hold' | 'delegated by another';

/** One request or tap. A retry is an operation of its own. */
export interface Operation {
  kind: (typeof OPERATION_KINDS)[number];
  /** `failed` had no effect. `unknown` may have had one, or may yet. */
  result: 'succeeded' | 'failed' | 'unknown';
  /** Why it did not succeed: a problem's code, `no_answer`, `not_sent`, or `left` where its sender hung up. */
  code?: string;
  startedAtMs: number;
  endedAtMs: number;
  /** Of a retry. */
  firstTriedAtMs?: number;
  gateId?: string;
  /** The gate in the answer, which a 409 has too. */
  saw?: Sight;
  /** Of a decision or a tap. */
  by?: string;
  verdict?: Verdict;
  /** Of a request: the gate whose offer it would take. */
  revises?: string;
  /** Of a request that is delegated. */
  work?: Work;
  /** Of a decision. */
  isByAgent?: boolean;
  /** Of a decision that gives a lasting grant, or of its revocation. */
  grantId?: string;
  /** Of a claim, or of a request that may claim. */
  claimKey?: string;
  /** Of a claim that waits for the verdict. */
  isWaiting?: boolean;
  /** Of a claim, or of a request that revises. */
  isChangedCall?: boolean;
  /** Of a request or a claim that is sent again once its task may have been pruned. */
  isLate?: boolean;
  /** Of an outcome. */
  outcome?: string;
  /** Of a request whose owner has linked this chat. */
  chat?: string;
}

/** What one reader got of a continuation, over all its joins. */
export interface Reading {
  words: string[];
  end: 'whole' | 'error' | 'none';
}

/** One turn's continuation, as the processes that raced for it saw it. */
export interface Continued {
  key: string;
  /** What its runner is to do, after its words. */
  ending: 'finishes' | 'throws' | 'dies';
  ids: string[];
  /** How many processes were told whether they had won. */
  starts: number;
  runs: { words: string[]; isWhole: boolean }[];
  readings: Reading[];
}

export interface Card {
  platform: string;
  chat: string;
  /** The start of its gate's id. */
  shortId: string;
  text: string;
  buttons: string[];
}

/** One place that was searched for planted secrets. */
export interface Search {
  place: string;
  /** The tables, files or calls that hold one. */
  leaks: string[];
  /** Whether it found a harmless word that must be there, which shows that it can find anything at all. */
  isSighted: boolean;
}

export interface Evidence {
  operations: Operation[];
  continued: Continued[];
  /** The audit export after healing, line by line, with what was pruned put back from the archive. */
  log: string[];
  /** The same without the archive. */
  prunedLog?: string[];
  /** Every gate, from the read tables. */
  listed?: Sight[];
  /** The last position in the broker's stream. */
  brokerPosition: number;
  /** The gates of whose expiry the webhook was told. */
  expiriesPosted: string[];
  cards: Card[];
  searches: Search[];
  /** Every checkpoint that was handed out. */
  checkpoints: string[];
  verifierKey: string;
  /** Every alert that audit-service raised, also those that have ended. */
  auditAlerts: string[];
}

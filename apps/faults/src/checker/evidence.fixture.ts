import { deriveSignerKey, leafOf, rootOf, signCheckpoint } from '@holdpoint/audit';
import type { Card, Evidence, Operation, Sight } from '../evidence';

export const GATE = 'gate0001aaaa';
const ORIGIN = 'holdpoint/default/test';
const KEY = deriveSignerKey('a secret that is long enough to be one', ORIGIN);

export const ms = (seconds: number) => Date.UTC(2026, 0, 1) + seconds * 1000;
export const at = (seconds: number) => new Date(ms(seconds)).toISOString();

export const checkpointOf = (log: string[], key = KEY) =>
  signCheckpoint({ origin: ORIGIN, size: log.length, root: rootOf(log.map((line) => leafOf(line))) }, [key]);

/** The evidence about one gate, written by hand so that it can hold what the product would refuse. */
export class Story {
  private readonly log: string[] = [];
  private readonly operations: Operation[] = [];
  private readonly cards: Card[] = [];

  constructor({ deadline = null }: { deadline?: string | null } = {}) {
    const ruling = { outcome: 'manual', terms: { quorum: 1 } };
    const data = {
      ask: { kind: 'tool' },
      inspection: {},
      ruling,
      deadline,
      claimWithinSeconds: 3600,
    };
    this.event('requested', data, 0);
  }

  event(name: string, data: object = {}, seconds = 2): this {
    return this.logs(`holdpoint.gate.${name}.v1`, data, seconds);
  }

  logs(type: string, data: object, seconds = 2): this {
    const position = this.log.length + 1;
    const subject = type.startsWith('holdpoint.gate.') ? GATE : 'access';
    const streamversion = this.log.filter((line) => line.includes(`"subject":"${subject}"`)).length + 1;
    const head = { type, subject, time: at(seconds) };
    this.log.push(JSON.stringify({ ...head, position: String(position), streamversion, data }));
    return this;
  }

  /** The event alone, with no request behind it. */
  logged(verdict: string, name = 'approver', seconds = 1): this {
    const decision = { verdict, by: { type: 'person', id: name, name }, via: 'api', at: at(seconds) };
    return this.event('decided', { decision }, seconds);
  }

  decided(verdict: 'approve' | 'reject', seconds = 1): this {
    const times = { startedAtMs: ms(seconds), endedAtMs: ms(seconds) };
    return this.logged(verdict, 'approver', seconds).did('decide', { verdict, by: 'approver', ...times });
  }

  did(kind: Operation['kind'], fields: Partial<Operation> = {}): this {
    const times = { startedAtMs: ms(0), endedAtMs: ms(2) };
    this.operations.push({ kind, gateId: GATE, result: 'succeeded', ...times, ...fields });
    return this;
  }

  card(text: string, buttons: string[] = [], platform = 'slack'): this {
    this.cards.push({ platform, chat: 'chat', shortId: GATE.slice(0, 8), text, buttons });
    return this;
  }

  evidence(changes: Partial<Evidence> = {}): Evidence {
    const { log, operations, cards } = this;
    return {
      ...{ log, operations, cards },
      brokerPosition: log.length,
      expiriesPosted: [GATE],
      searches: [],
      continued: [],
      checkpoints: [checkpointOf(log)],
      verifierKey: KEY.text,
      auditAlerts: [],
      ...changes,
    };
  }
}

export const seen = (status: Sight['status'], verdict?: 'approve' | 'reject', by = 'approver') => ({
  saw: { id: GATE, status, decision: verdict && { verdict, by, at: at(1) } },
});

// The agent's own dialog beside a gate's cards. The first answer wins.
import { type GateApi, GateError } from '@holdpoint/client/runner';
import type { Gate, OutcomeRequest, Verdict } from '@holdpoint/contracts';
import { type Attempts, spend } from './attempts';
import { briefly } from './briefly';
import type { Remembered, SessionMemory } from './inbox';
import type { Dialog, DialogAnswer, DialogProtocol, ToolCall, ToolResult } from './protocol';
import { TerminalReports } from './terminal-reports';
import { answersIn, dialogReason, excerpt, refusal, TEXT_LENGTH } from './words';

/** Ends the id of the second gate of a call, which stands for a dialog that the agent opened by itself. */
const RELAYED = ':prompt';

const ignore = () => undefined;

export class Signalled extends Error {
  constructor(readonly signal: NodeJS.Signals) {
    super(`The hook got ${signal}.`);
  }
}

export class Dialogs<Output> {
  readonly reports: TerminalReports;

  constructor(
    private readonly protocol: DialogProtocol<Output>,
    private readonly api: GateApi,
    private readonly memory: SessionMemory,
    private readonly attempts: Attempts,
  ) {
    this.reports = new TerminalReports(api, memory);
  }

  /** Loads the hash that `expect` needs while the server is at work. The request goes out in the loop's second turn. */
  prepare({ dialog }: ToolCall): void {
    if (dialog) setImmediate(() => setImmediate(() => dialogKey('')));
  }

  /** For a call that is handed back to the agent, which may yet ask its user about it. */
  expect({ sessionId, callId, folders, dialog }: ToolCall): void {
    if (dialog) this.memory.set(sessionId, dialogKey(dialog.key), JSON.stringify({ callId, folders }));
  }

  /** The gate stays pending, and the dialog's own event takes up the wait. */
  open(call: ToolCall, gate: Gate): Output {
    this.expect(call);
    this.memory.set(call.sessionId, gateKey(call.callId), gate.id);
    return this.protocol.open(call, dialogReason(gate));
  }

  /** Undefined leaves the dialog to the terminal. */
  async answer({ sessionId, call: shown, isShown, widens }: Dialog, signal?: AbortSignal) {
    const expected = shown.dialog && this.take(sessionId, dialogKey(shown.dialog.key));
    if (!expected) return undefined;
    const call = { ...shown, ...(JSON.parse(expected) as Pick<ToolCall, 'callId' | 'folders'>) };
    const { callId } = call;
    const [gate] = (await briefly((signal) => this.api.listGates({ taskKey: sessionId, callId, signal })))
      .items;
    if (!gate || gate.claim?.outcome) return undefined;
    if (!gate.claim) return this.race(gate, call, call, { terminal: gate.terminal?.mayAnswer }, signal);
    // The dialog wants a person, and one has just approved this very call.
    if (gate.decision?.by.type === 'person' && !widens) return this.protocol.allow(call, gate.decision);
    if (!gate.terminal) return undefined;
    const relayed = { ...call, callId: callId + RELAYED, intent: widens ?? call.intent };
    return this.race(gate, call, relayed, { terminal: isShown, ownCheck: 'ask' }, signal);
  }

  async answered({ sessionId, callId, verdict }: DialogAnswer): Promise<void> {
    const gateId = this.memory.get(sessionId, gateKey(callId));
    if (gateId) await this.reports.send(sessionId, gateId, { verdict });
  }

  /**
   * The call has run, whoever allowed it. Returns the gate that its dialog was for, if a card answered that:
   * a dialog's answer has no room for a note.
   */
  async ran(result: ToolResult, outcome: OutcomeRequest): Promise<Gate | undefined> {
    const { sessionId, callId, answers } = result;
    const gateId = this.take(sessionId, gateKey(callId));
    if (!gateId) return undefined;
    const gate = await briefly((signal) => this.api.getGate(gateId, { signal })).catch(() => undefined);
    if (gate && isAnsweredOnCard(gate, answers)) {
      if (gate.claim && !gate.claim.outcome)
        await briefly((signal) => this.api.reportOutcome(gateId, outcome, { signal }));
      return gate;
    }
    if (gate?.kind === 'plan') this.memory.set(sessionId, 'plan', 'terminal');
    const note = answers && excerpt(answers.join('\n'), TEXT_LENGTH);
    await this.reports.send(sessionId, gateId, { verdict: 'approve', note, outcome });
    return undefined;
  }

  /** `first` is the call's own gate. A prompt is `asked` as a second one. */
  private async race(
    first: Gate,
    call: ToolCall,
    asked: ToolCall,
    fields: { terminal?: boolean; ownCheck?: 'ask' },
    outer?: AbortSignal,
  ): Promise<Output | undefined> {
    const { sessionId } = call;
    const [wait, yes] = [new AbortController(), new Error('It was allowed at the terminal.')];
    const { signal } = wait;
    const interrupt = () => wait.abort(outer?.reason);
    outer?.addEventListener('abort', interrupt);
    if (outer?.aborted) interrupt();
    const record = gateKey(call.callId);
    let gateId = asked === call ? first.id : undefined;
    const onPending = ({ id }: Gate) => {
      if (gateId) return;
      this.memory.set(sessionId, record, (gateId = id));
      // The call may have ended before its result could find this gate.
      void this.api
        .getGate(first.id, { signal })
        .then(({ claim }) => claim?.outcome && wait.abort(yes), ignore);
    };
    const attempt = this.attempts.for(asked, { ...fields, signal, onPending });
    if (fields.terminal) this.protocol.allowed?.(call, signal).then(() => wait.abort(yes), ignore);
    try {
      const gate = await attempt.settle();
      if (gate.withdrawal?.reason === 'answered_at_terminal') return undefined;
      const { decision } = await spend(attempt, gate);
      signal.throwIfAborted();
      // Only a person answers the agent's own prompt.
      return decision?.by.type === 'person' ? this.protocol.allow(call, decision) : undefined;
    } catch (error) {
      const verdict = signal.reason === yes ? 'approve' : fields.terminal && this.refusalIn(signal.reason);
      if (verdict && gateId && (await this.reports.send(sessionId, gateId, { verdict }))) return undefined;
      await attempt.abandon(error);
      if (error instanceof GateError) return refusal(this.protocol, error, []);
      if (verdict) return undefined;
      throw error;
    } finally {
      outer?.removeEventListener('abort', interrupt);
      wait.abort();
    }
  }

  private refusalIn(reason: unknown): Verdict | undefined {
    return reason instanceof Signalled && reason.signal === this.protocol.refusalSignal
      ? 'reject'
      : undefined;
  }

  private take(sessionId: string, what: Remembered): string | undefined {
    const value = this.memory.get(sessionId, what);
    if (value !== undefined) this.memory.delete(sessionId, what);
    return value;
  }
}

/** Where both said yes it does not matter who was first, unless they gave a question different answers. */
function isAnsweredOnCard({ ask, status, decision }: Gate, answers?: string[]): boolean {
  if (ask.kind === 'tool') return status === 'claimed';
  if (status !== 'approved') return false;
  return (
    ask.kind !== 'question' || !answers || String(answersIn(ask.questions, decision!)) === String(answers)
  );
}

/** Not hashed, because every result looks for it, and loading a hash takes longer than the look. */
const gateKey = (callId: string) => `gate-${Buffer.from(callId).toString('base64url').slice(-150)}` as const;

/** Fit for a file's name. A collision would pair a dialog with another call's approval. */
function dialogKey(key: string): Remembered {
  const { hash } = process.getBuiltinModule('node:crypto');
  return `call-${hash('sha256', key).slice(0, 32)}`;
}

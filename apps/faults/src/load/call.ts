import { setTimeout as delay } from 'node:timers/promises';
import type { Gate, GateInput } from '@holdpoint/client';
import { COORDINATOR } from '../checker/coordinator-rule';
import type { Verdict, Work } from '../evidence';
import type { Random } from '../random';
import { type Cast, cardsOf, type Owner, type Person } from './cast';
import type { Intent, Recorder, Request } from './recorder';
import { CANARY, type Secrets } from './secrets';

const LONGEST_WAIT_SECONDS = 60;
const LOOK_AT_CHAT_EVERY_MS = 150;
const TAP_AGAIN_AFTER_MS = 2000;
const SUGGEST = { jobs: 1 };
const WORK: Record<Work, Partial<GateInput>> = {
  routine: {},
  'high impact': { impacts: ['financial'] },
  'safety hold': { safetyHold: { reason: 'It looks odd.', enforcement: 'paused' } },
  'delegated by another': { delegation: { fromAgent: 'stranger' } },
};

export interface Stage {
  recorder: Recorder;
  cast: Cast;
  secrets: Secrets;
}

/** One call, and the things that its runner and its approvers can do about it. */
export class Call {
  private gateId = '';
  private callId = 'call';
  private opening: Intent = { kind: 'open' };
  private request: GateInput | undefined;
  private readonly requests: [Intent, Request][] = [];
  private readonly answered = new AbortController();
  private args: { command?: string; summary?: string; password: string; amount?: number; customer?: string };

  constructor(
    private readonly stage: Stage,
    private readonly random: Random,
    private readonly key: string,
    private readonly tool = 'Build',
  ) {
    const { secrets } = stage;
    this.args = { command: `make ${CANARY} ${secrets.text(random)}`, password: secrets.value(random) };
    // A command that cannot be read is never a coordinator's to decide.
    if (tool === 'Delegated') this.args = { summary: this.args.command, password: this.args.password };
    if (tool === 'Refund')
      Object.assign(this.args, { amount: random.between(-5, 99), customer: random.pick(['ada', 'bea']) });
  }

  get isOpened(): boolean {
    return this.gateId !== '';
  }

  /** Sometimes twice at once, as a runner does that has given up on its first try too soon. */
  async open({
    seconds,
    owner,
    work,
    callId = this.callId,
  }: { seconds?: number; owner?: Owner; work?: Work; callId?: string } = {}): Promise<Gate | undefined> {
    this.callId = callId;
    this.opening = { kind: 'open', chat: owner?.user.chat, work };
    this.request = {
      task: { key: this.key, owner: owner?.name },
      callId: this.callId,
      intent: this.note(),
      ask: { kind: 'tool', name: this.tool, args: this.args },
      timeout: seconds ? { mode: 'expire', seconds } : { mode: 'hold' },
      ...(work && { delegation: { fromAgent: COORDINATOR }, ...WORK[work] }),
    };
    const first = this.random.chance(50) ? this.newClaimKey() : undefined;
    const keys = this.random.chance(15)
      ? [first, this.random.chance(50) ? first : this.newClaimKey()]
      : [first];
    const gate = (await Promise.all(keys.map((key) => this.sendRequest(key)))).find(Boolean);
    this.gateId = gate?.id ?? '';
    return gate;
  }

  /** After `open`, it is a repeat. */
  sendRequest(claimKey?: string): Promise<Gate | undefined> {
    return this.send({ ...this.opening, claimKey }, { path: '', body: { ...this.request, claimKey } });
  }

  /** Asks for the offered call in this one's task. Resolves to the new call, and its status. */
  async revise(callId: string, { isChangedCall = false } = {}): Promise<[Call, string | undefined]> {
    const { stage, key, tool, gateId, args } = this;
    const next = new Call(stage, this.random.fork(callId), key, tool);
    next.callId = callId;
    next.args = { ...args, ...SUGGEST, ...(isChangedCall && { password: next.args.password }) };
    const body: GateInput = {
      task: { key },
      callId,
      onBusy: 'join',
      ask: { kind: 'tool', name: tool, args: next.args },
      revises: { gateId, ask: { kind: 'tool', name: tool, args } },
      timeout: { mode: 'hold' },
    };
    next.request = body;
    const claimKey = next.random.chance(50) ? next.newClaimKey() : undefined;
    const intent = { kind: 'open', revises: gateId, isChangedCall, claimKey } as const;
    const gate = await this.send(intent, { path: '', body: { ...body, claimKey } });
    next.gateId = gate?.id ?? '';
    return [next, gate?.status];
  }

  async offer(): Promise<void> {
    const { name, token } = this.random.pick(this.stage.cast.approvers);
    const body = { verdict: 'reject', suggest: SUGGEST, note: this.note() };
    await this.sendAbout({ kind: 'decide', by: name, verdict: 'reject' }, '/decision', { token, body });
  }

  /** Resolves to the gate once it is not pending. */
  async wait(): Promise<Gate | undefined> {
    let gate: Gate | undefined;
    do gate = await this.sendAbout({ kind: 'wait' }, '', { waitSeconds: LONGEST_WAIT_SECONDS });
    while (gate?.status === 'pending');
    this.answered.abort();
    return gate;
  }

  /** Whatever has happened since, it must show no less than any earlier answer did. */
  async read(): Promise<void> {
    await this.sendAbout({ kind: 'read' }, '', {});
  }

  /** A patient approver leaves a gate alone if its runner has been answered meanwhile. */
  async decide(afterMs: number, { isPatient = false } = {}): Promise<void> {
    const { name, token } = this.random.pick(this.stage.cast.approvers);
    const [verdict, note] = [this.verdict(), this.note()];
    if (!isPatient) await delay(Math.max(0, afterMs));
    else if (await this.isAnsweredWithin(afterMs)) return;
    await this.sendAbout({ kind: 'decide', by: name, verdict }, '/decision', {
      token,
      body: { verdict, note },
    });
  }

  async decideAsAgent({ name, token }: Person, afterMs = 0): Promise<void> {
    const [verdict, note] = [this.verdict(), this.note()];
    await delay(Math.max(0, afterMs));
    const intent = { kind: 'decide', by: name, verdict, isByAgent: true } as const;
    await this.sendAbout(intent, '/decision', { token, body: { verdict, note } });
  }

  /** One try, whose body waits for `beforeBody`. Resolves to whether it was taken, or refused for its token. */
  async approveSlowly({ name, token }: Person, beforeBody: () => Promise<unknown>): Promise<boolean> {
    const { gateId, stage } = this;
    const { result, code } = await stage.recorder.attempt(
      { kind: 'decide', gateId, by: name, verdict: 'approve' },
      { token, path: `/v1/gates/${gateId}/decision`, body: { verdict: 'approve' }, beforeBody },
    );
    return result === 'succeeded' || code === 'unauthenticated';
  }

  /** Taps the card when it comes, and again while nothing happens. A rival may answer at the same moment. */
  async tap(owner: Owner): Promise<void> {
    const { gateId, stage } = this;
    const [verdict, hasRival] = [this.verdict(), this.random.chance(30)];
    const label = verdict === 'approve' ? 'Approve' : 'Reject';
    for (let pauseMs = 0; !(await this.isAnsweredWithin(pauseMs));) {
      const shown = cardsOf(owner).findLast(({ card }) => gateId.startsWith(card.shortId));
      pauseMs = LOOK_AT_CHAT_EVERY_MS;
      if (!shown?.card.buttons.includes(label)) continue;
      pauseMs = TAP_AGAIN_AFTER_MS;
      const tap = { kind: 'tap', gateId, by: owner.name, verdict, startedAtMs: Date.now() } as const;
      // A platform gives the person no receipt. What came of a tap is in the log, and on the card.
      const ending = await owner.fake.tap(owner.user, shown.message, label).then(
        () => ({ result: 'unknown' }) as const,
        () => ({ result: 'failed', code: 'not_sent' }) as const,
      );
      stage.recorder.operations.push({ ...tap, ...ending, endedAtMs: Date.now() });
      if (hasRival) await this.decide(this.random.between(0, 400));
    }
  }

  async withdraw(afterMs: number): Promise<void> {
    const note = this.note();
    await delay(afterMs);
    await this.sendAbout({ kind: 'withdraw' }, '/withdrawal', { body: { note } });
  }

  /** A claim key is a secret too. */
  newClaimKey(): string {
    return this.stage.secrets.value(this.random);
  }

  /** Resolves to whether it may run. A changed call differs only in a secret, so it looks the same once masked. */
  async claim(claimKey: string, { isChangedCall = false } = {}): Promise<boolean> {
    const args = isChangedCall
      ? { ...this.args, password: this.stage.secrets.value(this.random) }
      : this.args;
    const body = { claimKey, ask: { kind: 'tool', name: this.tool, args } };
    return (
      (await this.sendAbout({ kind: 'claim', claimKey, isChangedCall }, '/claim', { body })) !== undefined
    );
  }

  /** Claims until the gate is not pending. Resolves to whether it may run. */
  async waitToClaim(claimKey: string): Promise<boolean> {
    let ending;
    do ending = await this.stage.recorder.untilAnswered(...this.waitingClaim(claimKey));
    while (ending?.gate?.status === 'pending');
    this.answered.abort();
    return ending?.result === 'succeeded';
  }

  /** A runner that is killed while its claim waits. */
  async dieWaiting(leaveAfterMs: number): Promise<void> {
    const [intent, request] = this.waitingClaim(this.newClaimKey());
    await this.stage.recorder.attempt(intent, { ...request, leaveAfterMs });
  }

  private waitingClaim(claimKey: string): [Intent, Request] {
    const { gateId, stage, tool: name, args } = this;
    const body = { claimKey, ask: { kind: 'tool', name, args } };
    return [
      { kind: 'claim', gateId, claimKey, isWaiting: true },
      {
        token: stage.cast.agentToken,
        path: `/v1/gates/${gateId}/claim`,
        body,
        waitSeconds: LONGEST_WAIT_SECONDS,
      },
    ];
  }

  /** By the gate's id, or by the call's. */
  async report(): Promise<void> {
    const [outcome, summary] = [this.random.pick(['succeeded', 'failed']), this.note()];
    const { gateId, key: taskKey, callId, stage } = this;
    const [intent, body] = [{ kind: 'outcome', outcome, gateId } as const, { result: outcome, summary }];
    const byCall = { token: stage.cast.agentToken, path: '/v1/outcomes', body: { ...body, taskKey, callId } };
    if (this.random.chance(50)) await stage.recorder.persist(intent, byCall);
    else await this.sendAbout(intent, '/outcome', { body });
  }

  async endTask(taskId: string): Promise<void> {
    const { recorder, cast } = this.stage;
    await recorder.persist(
      { kind: 'end' },
      { token: cast.agentToken, path: `/v1/tasks/${taskId}/end`, body: {} },
    );
  }

  /** Sends its requests and claims again, as a runner does that comes back from an old snapshot. */
  async repeatLate(): Promise<void> {
    for (const [intent, request] of this.requests.filter(([{ kind }]) => kind === 'open' || kind === 'claim'))
      await this.stage.recorder.persist({ ...intent, gateId: this.gateId, isLate: true }, request);
  }

  private sendAbout(intent: Intent, path: string, request: Partial<Request>): Promise<Gate | undefined> {
    return this.send({ ...intent, gateId: this.gateId }, { ...request, path: `/${this.gateId}${path}` });
  }

  /** As the agent, unless the request has another token. */
  private async send(intent: Intent, request: Partial<Request>): Promise<Gate | undefined> {
    const { recorder, cast } = this.stage;
    const whole = { token: cast.agentToken, ...request, path: `/v1/gates${request.path}` };
    this.requests.push([intent, whole]);
    return (await recorder.persist(intent, whole))?.gate ?? undefined;
  }

  private verdict(): Verdict {
    return this.random.chance(75) ? 'approve' : 'reject';
  }

  private note(): string | undefined {
    return this.random.chance(25) ? `It uses ${this.stage.secrets.text(this.random)} for that` : undefined;
  }

  private isAnsweredWithin(ms: number): Promise<boolean> {
    return delay(ms, false, { signal: this.answered.signal }).catch(() => true);
  }
}

import type { Gate, OutcomeRequest } from '@holdpoint/contracts';
import { writeJson } from '@holdpoint/contracts/json';
import type { GateApi } from '../gate-api';
import { ApiError, UnreachableError } from '../errors';
import type { AnswerOptions, AskInput, CallOptions, GateInput, ToolAsk } from '../inputs';
import { persist, type Retry } from '../retry';
import { Watchdog } from '../time';
import { wasNeverSent } from '../transport';
import {
  AlreadyClaimedError,
  CallChangedError,
  GateError,
  obstacleOf,
  TaskStoppedError,
} from './gate-errors';
import {
  assertAttachable,
  changesBetween,
  observed,
  type ObserveOptions,
  restsOnMachine,
} from './observation';
import { OpenOffers } from './offers';
import type { AskOptions } from './options';
import { snapshot } from './snapshot';

/** Under the idle time-out of common proxies. */
export const WAIT_SECONDS = 25;
/** After an abort, a write in flight may still finish, so that the clean-up does not overtake it. */
const GRACE_SECONDS = 2;
export const CLEAN_UP_SECONDS = 3;
/** A claim whose answer may have lain unread for longer, as in a laptop's sleep, is confirmed before the action. */
const FRESH_MS = 5000;
/** A claim that waits carries its ask each time, and the server holds it meanwhile. */
const LONGEST_WAITING_ASK = 8192;

export interface AttemptOptions extends AskOptions, ObserveOptions {
  /**
   * Lets the claim ride on the request, and with `whenApproved` on the waits too. The gate may then come back
   * claimed. `claim` must be called all the same, and sends nothing unless it has to.
   */
  claims?: 'atOnce' | 'whenApproved';
  /** Where a claim key's random bytes come from, as hex. By default WebCrypto. */
  random?: (bytes: number) => string;
}

type Request = (call: AnswerOptions, failures: number) => Promise<Gate>;

const randomHex = (bytes: number) =>
  Array.from(crypto.getRandomValues(new Uint8Array(bytes)), (byte) =>
    byte.toString(16).padStart(2, '0'),
  ).join('');

/** One attempt to get one gate through: the requests, their retries, and the clean-up. */
export class Attempt {
  readonly request: GateInput;
  /** The ask without what is read from the machine. */
  private given: AskInput;
  private changes: string[] = [];
  private readonly ownsTask: boolean;
  private readonly offers: OpenOffers;
  private gate: Gate | null = null;
  /** Null until it may have been sent. */
  private claimKey: string | null = null;
  /** Null unless the server has said that the claim is ours. */
  private freshUntilMs: number | null = null;
  private mayHaveOpened = false;
  private giveUpAtMs: number;

  constructor(
    private readonly api: GateApi,
    ask: AskInput,
    private readonly options: AttemptOptions,
  ) {
    const {
      task,
      signal,
      connectSeconds = 60,
      onPending,
      onRetry,
      onRecover,
      attach,
      observe,
      offerStore,
      claims,
      random,
      messagesAfter,
      ...fields
    } = options;
    const named = typeof task === 'string' ? { key: task } : task;
    const callId = fields.callId ?? `call-${randomHex(10)}`;
    this.ownsTask = named?.key == null;
    // A call id is unique only within its task, so a repeat must make up the same key.
    const key = named?.key ?? callId;
    this.request = snapshot({
      ...fields,
      ask,
      callId,
      task: { ...named, key },
      onBusy: fields.onBusy ?? 'join',
    });
    this.given = this.request.ask;
    this.offers = new OpenOffers(api, offerStore);
    this.giveUpAtMs = Date.now() + connectSeconds * 1000;
  }

  /** Opens the gate, and waits until it is not pending. */
  async settle(): Promise<Gate> {
    let gate = await this.open();
    const waitSeconds = Math.min(WAIT_SECONDS, (gate.leaseSeconds ?? Infinity) / 2);
    let waitsToClaim = gate.status === 'pending' && this.mayWaitToClaim(gate);
    for (let shown = 0; gate.status === 'pending';) {
      this.options.signal?.throwIfAborted();
      if (gate.version !== shown) this.options.onPending?.(gate);
      shown = gate.version;
      gate = await this.send((call, failures) => {
        // After a failure, a plain read shows at once that the server is back. It may have had no room for our ask.
        waitsToClaim &&= failures === 0;
        if (waitsToClaim) return this.waitToClaim(gate, waitSeconds, call);
        return this.api.getGate(gate.id, { ...call, waitSeconds: failures ? 0 : waitSeconds });
      }).catch(this.explain);
    }
    this.options.signal?.throwIfAborted();
    return gate;
  }

  /** Opens the gate, and waits only for a reviewing model. What is still pending then waits for a person. */
  async raise(): Promise<Gate> {
    let gate = await this.open();
    // A wait does not end when the model escalates, so it is kept short.
    while (gate.awaiting === 'model') {
      gate = await this.send((call) => this.api.getGate(gate.id, { ...call, waitSeconds: 1 }));
    }
    if (gate.status === 'pending') this.options.onPending?.(gate);
    return gate;
  }

  /** Turns to the call that a rejection offers. Its id follows from the gate's, so that a replay finds it again. */
  revise({ id }: Gate, args: object): void {
    Object.assign(this.request, { callId: `offer-${id}`, revises: { gateId: id, ask: this.request.ask } });
    this.given = snapshot({ ...(this.given as ToolAsk), args });
    [this.gate, this.mayHaveOpened, this.claimKey] = [null, false, null];
  }

  /** Returns only if the action must run now. */
  async claim(gate: Gate): Promise<Gate> {
    if (this.freshUntilMs !== null && Date.now() < this.freshUntilMs) return gate;
    // The claim may be ours, from a request whose answer was lost. Only the server can say.
    const obstacle = gate.status === 'claimed' && this.claimKey ? null : obstacleOf(gate);
    if (obstacle) throw obstacle;
    const claimKey = this.key();
    // Read for each try, since an outage is a wait too. The server withdraws the approval of an ask that changed.
    return this.write(async (call) => {
      const ask = await observed(this.given, this.options);
      this.changes = changesBetween(this.request.ask, ask);
      if (this.freshUntilMs !== null && this.changes.length > 0)
        throw new CallChangedError(gate, this.changes);
      return this.api.claimGate(gate.id, { claimKey, ask }, call);
    });
  }

  report(gate: Gate, outcome: OutcomeRequest, seconds: number): Promise<Gate> {
    return within(seconds, (call) => this.api.reportOutcome(gate.id, outcome, call));
  }

  /** Leaves no live gate, and no claim without an outcome, after an attempt that will not run its action. */
  async abandon(error: unknown): Promise<void> {
    if (error instanceof GateError && this.freshUntilMs === null) {
      // The gate is another attempt's, which may still be at work.
      if (error instanceof AlreadyClaimedError) return;
      if (error instanceof CallChangedError && error.changes.length === 0) return;
      return this.endOwnTask();
    }
    await within(CLEAN_UP_SECONDS, async (call) => {
      const { task, callId } = this.request;
      if (!this.gate && this.mayHaveOpened) {
        this.gate = (await this.api.listGates({ ...call, taskKey: task.key, callId })).items[0] ?? null;
      }
      if (!this.gate) return;
      await this.giveUp(this.gate, call);
      if (this.ownsTask) await this.api.endTask(this.gate.task.id, {}, call);
    }).catch(() => undefined);
  }

  async endOwnTask(): Promise<void> {
    const { gate, ownsTask } = this;
    if (!ownsTask || !gate) return;
    await within(CLEAN_UP_SECONDS, (call) => this.api.endTask(gate.task.id, {}, call)).catch(() => undefined);
  }

  private async giveUp({ id }: Gate, call: CallOptions): Promise<void> {
    try {
      if (this.freshUntilMs === null) return void (await this.api.withdrawGate(id, {}, call));
    } catch (error) {
      if (!(error instanceof ApiError && error.code === 'already_settled')) throw error;
      if (error.gate?.status !== 'claimed' || !this.claimKey) return;
      // Only the attempt that holds the claim gets past this, so we never report on another's action.
      await this.api.claimGate(id, { claimKey: this.claimKey, ask: this.request.ask }, call);
    }
    const summary = 'Given up after the claim. The action was not run.';
    await this.api.reportOutcome(id, { result: 'failed', summary }, call);
  }

  private async open(): Promise<Gate> {
    await assertAttachable(this.given, this.options);
    this.request.ask = await observed(this.given, this.options);
    this.request.revises ??= this.offers.revisedBy(this.request);
    const claimKey = this.options.claims && this.key();
    const readAtMs = Date.now();
    return this.write(async (call, failures) => {
      const gate = await this.api.openGate({ ...this.request, claimKey }, call).catch((error: unknown) => {
        const wasRefused = error instanceof ApiError && error.status < 500;
        this.mayHaveOpened ||= !wasRefused && !wasNeverSent(error);
        throw error;
      });
      // An outage is a wait too, after which the machine is read again.
      const isStale = failures > 0 && restsOnMachine(this.given, this.options);
      if (claimKey && gate.status === 'claimed') this.freshUntilMs = isStale ? 0 : readAtMs + FRESH_MS;
      return gate;
    });
  }

  /** An ask that rests on the machine must be read again between the verdict and the claim. */
  private mayWaitToClaim({ claimable }: Gate): boolean {
    if (this.options.claims !== 'whenApproved' || !claimable) return false;
    return !restsOnMachine(this.given, this.options) && writeJson(this.given).length <= LONGEST_WAITING_ASK;
  }

  /** The gate as it is after the wait, which is claimed only if it is ours. */
  private async waitToClaim({ id }: Gate, waitSeconds: number, call: AnswerOptions): Promise<Gate> {
    const endMs = Date.now() + waitSeconds * 1000;
    try {
      const claim = { claimKey: this.key(), ask: this.request.ask };
      const gate = await this.api.claimGate(id, claim, { ...call, waitSeconds });
      this.freshUntilMs = Math.min(Date.now(), endMs) + FRESH_MS;
      return gate;
    } catch (error) {
      if (error instanceof ApiError && error.code === 'not_approved' && error.gate) return error.gate;
      throw error;
    }
  }

  private key(): string {
    return (this.claimKey ??= (this.options.random ?? randomHex)(24));
  }

  private write(request: Request): Promise<Gate> {
    return this.send(request, GRACE_SECONDS).catch(this.explain);
  }

  private readonly explain = async (error: unknown): Promise<never> => {
    throw await this.explained(error);
  };

  private async explained(error: unknown): Promise<unknown> {
    if (!(error instanceof ApiError)) return error;
    if (error.code === 'already_claimed') return new AlreadyClaimedError(error.gate);
    if (error.code === 'call_changed') return new CallChangedError(error.gate, this.changes);
    if (error.code === 'not_approved') return (error.gate && obstacleOf(error.gate)) ?? error;
    if (error.code !== 'task_stopped') return error;
    const filter = { key: this.request.task.key, signal: this.options.signal };
    const tasks = await this.api.listTasks(filter).catch(() => null);
    return new TaskStoppedError(error.gate, tasks?.items[0]?.stop ?? null);
  }

  private send(request: Request, graceSeconds = 0): Promise<Gate> {
    const { signal, onRecover, messagesAfter } = this.options;
    const once = async (failures: number) => {
      const watchdog = new Watchdog(signal, graceSeconds);
      this.gate = await request({ signal: watchdog.signal, messagesAfter }, failures).finally(() =>
        watchdog.release(),
      );
      this.giveUpAtMs = Infinity;
      if (!this.ownsTask) this.offers.note(this.request, this.gate);
      if (failures > 0) onRecover?.();
      return this.gate;
    };
    return persist(once, { signal, onRetry: this.onRetry });
  }

  private readonly onRetry = (retry: Retry) => {
    if (!(retry.error instanceof UnreachableError)) this.giveUpAtMs = Infinity;
    if (Date.now() + retry.delayMs > this.giveUpAtMs) throw retry.error;
    this.options.onRetry?.(retry);
  };
}

/** Persists for so long and no longer, whatever the caller's signal says. */
async function within<T>(seconds: number, request: (call: CallOptions) => Promise<T>): Promise<T> {
  const watchdog = new Watchdog();
  watchdog.arm(seconds);
  const { signal } = watchdog;
  return persist(() => request({ signal }), { signal }).finally(() => watchdog.release());
}

import type { Gate } from '@holdpoint/contracts';
import { canonicalJson, isJsonObject, type JsonObject } from '@holdpoint/contracts/json';
import type { GateApi } from '../../gate-api';
import { Attempt } from '../../guard/attempt';
import { CallChangedError, GateError } from '../../guard/gate-errors';
import { type Admission, admit } from '../../guard/guard';
import { approvalNotes } from '../../guard/notes';
import type { GuardOptions } from '../../guard/options';
import { snapshot } from '../../guard/snapshot';
import type { ToolAsk } from '../../inputs';
import { changeNote, offeredInput } from './offered-input';
import { type GuardToolOptions, keyOf, type ToolCall } from './options';

/** How long the card of a call that waits in place outlives its process. */
const LEASE_SECONDS = 60;

type Execute = (input: unknown) => unknown;

export interface Ran {
  /** What the tool returned. If it streams, the outcome is reported once this has been read to its end. */
  output: unknown;
  /** The approvers' changes and notes, worded for the model. */
  note: string | null;
}

/** One tool call of any framework. It keeps nothing: the task and the call id find its gate from any process. */
export class GuardedCall {
  private readonly ask: ToolAsk;
  private readonly options: GuardOptions;
  private readonly isParked: boolean;
  /** What the tool is to get, and the rejected gates whose offers have changed that. */
  private input: unknown;
  private readonly taken: Gate[] = [];

  constructor(
    private readonly api: GateApi,
    call: ToolCall,
    { task, park, perCall, ...shared }: GuardToolOptions,
    private readonly schema?: unknown,
  ) {
    keyOf(task);
    const { server, context, leaseSeconds = LEASE_SECONDS, ...options } = { ...shared, ...perCall?.(call) };
    this.ask = { kind: 'tool', name: call.name, args: argsOf(call.args), server, context };
    [this.input, this.isParked] = [call.args, Boolean(park)];
    // Nobody waits on a parked gate, so a lease would lapse.
    this.options = { ...options, task, callId: call.callId, leaseSeconds: park ? undefined : leaseSeconds };
  }

  /** Opens the gate, and returns it if the run must pause for a person. If not, `run` has the answer at once. */
  async park(): Promise<Gate | null> {
    const { takeOffer, reportSeconds, ...options } = this.options;
    const attempt = new Attempt(this.api, this.ask, options);
    try {
      const gate = await attempt.raise();
      return gate.status === 'pending' ? gate : null;
    } catch (error) {
      if (error instanceof GateError) return null;
      await attempt.abandon(error);
      throw error;
    }
  }

  /** Waits if it must, claims and executes. What the framework believes about approval plays no part. */
  async run(execute: Execute, signal: AbortSignal | undefined): Promise<Ran | GateError> {
    let isAdmitted = false;
    try {
      const options = { ...this.options, signal, takeOffer: this.take };
      return await admit(this.api, this.ask, options, (admission) => {
        isAdmitted = true;
        return this.start(admission, execute);
      });
    } catch (error) {
      // A tool may use `guard` itself, and that refusal is the tool's own failure.
      if (isAdmitted || !(error instanceof GateError)) throw error;
      if (error instanceof CallChangedError) await this.forfeit(error.gate);
      return error;
    }
  }

  private readonly take = async (args: JsonObject, gate: Gate): Promise<boolean> => {
    const { takeOffer } = this.options;
    // A run that has resumed cannot pause again for the other votes. The model's next call can.
    if (!takeOffer || (this.isParked && gate.approval.quorum > 1)) return false;
    const input = await offeredInput(this.schema, this.input, args, gate);
    if (input === undefined || canonicalJson(argsOf(input)) !== canonicalJson(args)) return false;
    if (takeOffer !== true && !(await takeOffer(args, gate))) return false;
    this.input = input;
    this.taken.push(gate);
    return true;
  };

  private async start(admission: Admission<ToolAsk, unknown>, execute: Execute): Promise<Ran> {
    const notes = approvalNotes(admission.gate).map((each) => `Approved, with a note: ${each.note}`);
    const note = [...this.taken.map(changeNote), ...notes].join('\n\n') || null;
    try {
      // The tool gets the framework's own value, so that a Date is still a Date. It must not have moved.
      if (canonicalJson(argsOf(this.input)) !== canonicalJson(admission.ask.args)) {
        throw new CallChangedError(admission.gate);
      }
      const output = await execute(this.input);
      if (isStream(output)) return { output: reported(output, admission), note };
      await admission.returned(output);
      return { output, note };
    } catch (error) {
      await admission.threw(error);
      throw error;
    }
  }

  /** Asking again with other arguments leaves no trace. Claiming with them is logged, and ends the approval. */
  private async forfeit(gate: Gate | null): Promise<void> {
    if (gate?.status !== 'approved') return;
    const claim = { claimKey: crypto.randomUUID(), ask: this.ask };
    await this.api.claimGate(gate.id, claim).catch(() => undefined);
  }
}

/** An ask's `args` is an object, and some tools take a bare string. */
function argsOf(args: unknown): object {
  const json = snapshot(args);
  return isJsonObject(json) ? json : { input: json };
}

export function isStream(value: unknown): value is AsyncIterable<unknown> {
  return typeof value === 'object' && value !== null && Symbol.asyncIterator in value;
}

async function* reported(stream: AsyncIterable<unknown>, admission: Admission<ToolAsk, unknown>) {
  const iterator = stream[Symbol.asyncIterator]();
  let finish = () => admission.threw('The output was not read to its end.');
  try {
    // By hand, because LangChain takes a generator's return value as the result, and the AI SDK its last item.
    for (let last: unknown; ;) {
      const next = await iterator.next();
      if (next.done) {
        finish = () => admission.returned(next.value ?? last);
        return next.value as unknown;
      }
      yield (last = next.value);
    }
  } catch (error) {
    finish = () => admission.threw(error);
    throw error;
  } finally {
    await finish();
    await iterator.return?.();
  }
}

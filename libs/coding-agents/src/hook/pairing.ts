// Reports how a call ended, also for the agents that give their calls no ids.
import type { ApiError } from '@holdpoint/client';
import type { GateApi } from '@holdpoint/client/runner';
import type { Gate, OutcomeRequest } from '@holdpoint/contracts';
import { type Json, writeJson } from '@holdpoint/contracts/json';
import { briefly } from './briefly';
import type { SessionMemory } from './inbox';
import type { CallPrefix, ToolCall, ToolResult } from './protocol';

/** More calls than this do not end between the start of one and its result, unless it is a subagent's whole run. */
const RECENT_GATES = 50;

/**
 * The same before a call and after it. Ids are stored unmasked, so it is too short to confirm a guess at a secret
 * among the arguments, and it decides nothing but which claim an outcome is reported for.
 */
export function callPrefix(tool: string, args: Json): CallPrefix {
  const text = writeJson([tool, args]);
  let hash = 0;
  for (let index = 0; index < text.length; index++) hash = (hash * 31 + text.charCodeAt(index)) % 65_521;
  return `call-${hash}-`;
}

/** A repeat of a call is a new call, which an earlier approval must not answer. */
export const newCall = (prefix: CallPrefix): Pick<ToolCall, 'callId' | 'prefix'> => ({
  prefix,
  callId: prefix + crypto.randomUUID(),
});

export class Pairing {
  constructor(
    private readonly api: GateApi,
    private readonly memory: SessionMemory,
  ) {}

  /** For a call that is about to run. It only saves its result a request. */
  expect({ sessionId, callId, prefix }: ToolCall): void {
    try {
      if (prefix) this.memory.set(sessionId, prefix, callId);
    } catch {
      // The result will ask the server.
    }
  }

  /** The call's gate, if it has one, whether or not that could take an outcome. */
  async report(
    result: ToolResult,
    outcome: OutcomeRequest,
    messagesAfter: string,
  ): Promise<Gate | undefined> {
    const callId = result.isPrefix
      ? await this.idOf(result.sessionId, result.callId as CallPrefix)
      : result.callId;
    if (callId === undefined) return undefined;
    const body = { taskKey: result.sessionId, callId, ...outcome };
    return briefly((signal) => this.api.reportCallOutcome(body, { signal, messagesAfter })).catch(
      (error: ApiError) => {
        // A question or a plan is never claimed, nor is a call that was allowed at the terminal.
        if ([404, 409, 410].includes(error.status)) return error.gate ?? undefined;
        throw error;
      },
    );
  }

  /** Of equal calls that run at once, only the last is remembered. */
  private async idOf(taskKey: string, prefix: CallPrefix): Promise<string | undefined> {
    const remembered = this.memory.get(taskKey, prefix);
    if (remembered) {
      this.memory.delete(taskKey, prefix);
      return remembered;
    }
    const filter = { taskKey, status: 'claimed', limit: RECENT_GATES } as const;
    const { items } = await briefly((signal) => this.api.listGates({ ...filter, signal }));
    return items.find(({ callId, claim }) => callId.startsWith(prefix) && !claim?.outcome)?.callId;
  }
}

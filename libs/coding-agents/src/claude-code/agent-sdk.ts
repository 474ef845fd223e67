// Published as `@holdpoint/client/claude-agent-sdk`, so it and what it imports use only what that package can carry.
// The Claude Agent SDK is not a dependency, so these types are structural. tools/agents checks them against it.
import type { Holdpoint } from '@holdpoint/client';
import { Watchdog } from '@holdpoint/client/runner';
import type { FlowOptions } from '../hook/attempts';
import { HookFlow } from '../hook/flow';
import type { SessionMemory } from '../hook/inbox';
import { CALL_EVENTS, type CallEvent, type HookOutput } from './events';
import { protocol } from './protocol';

const DAY_SECONDS = 86_400;
/** A timer past 2^31 ms, ours or the SDK's, would fire at once. */
const MAX_WAIT_SECONDS = 24 * DAY_SECONDS;
/** What the SDK's time-out adds to our own, so that our deny comes first, and says why. */
const MARGIN_SECONDS = 60;
const MAX_REMEMBERED = 10_000;

export interface ClaudeAgentOptions extends FlowOptions {
  /** How long one call may wait before it is withdrawn and denied. Defaults to a day; at most 24 days. */
  waitSeconds?: number;
}

export interface HookMatcher {
  hooks: ((
    input: unknown,
    toolUseId: string | undefined,
    options: { signal: AbortSignal },
  ) => Promise<HookOutput>)[];
  timeout?: number;
  onFailure?: 'block';
}

export interface ClaudeAgentGate {
  /** For `query({ options: { hooks } })`. Any number of sessions may share them. */
  hooks: Record<CallEvent, HookMatcher[]>;
  /** Ends a session's task, with its open gates and its grants. Safe to repeat. */
  end(sessionId: string): Promise<void>;
}

/**
 * Puts every tool call of a Claude agent to Holdpoint. It uses hooks, because `canUseTool` never sees a call
 * that an allow rule or a permissive mode has settled.
 *
 * @example
 * const { hooks } = gateClaudeAgent(new Holdpoint());
 * for await (const message of query({ prompt, options: { hooks } })) console.log(message);
 */
export function gateClaudeAgent(holdpoint: Holdpoint, options: ClaudeAgentOptions = {}): ClaudeAgentGate {
  const { waitSeconds = DAY_SECONDS, ...rest } = options;
  if (!(waitSeconds > 0 && waitSeconds <= MAX_WAIT_SECONDS)) {
    throw new RangeError(`\`waitSeconds\` must be above 0 and at most ${MAX_WAIT_SECONDS} (24 days).`);
  }
  const flow = new HookFlow(protocol, holdpoint, processMemory(), { leaseSeconds: 30, ...rest });

  const hook: HookMatcher['hooks'][number] = async (input, _toolUseId, { signal }) => {
    const watchdog = new Watchdog(signal);
    watchdog.arm(waitSeconds);
    return flow.answer(input, watchdog.signal).finally(() => watchdog.release());
  };
  const matcherOf = (event: CallEvent): HookMatcher =>
    event === 'PreToolUse'
      ? { hooks: [hook], timeout: Math.ceil(waitSeconds) + MARGIN_SECONDS, onFailure: 'block' }
      : { hooks: [hook] };
  const hooks = Object.fromEntries(CALL_EVENTS.map((event) => [event, [matcherOf(event)]]));
  return { hooks: hooks as ClaudeAgentGate['hooks'], end: (sessionId) => flow.end(sessionId) };
}

function processMemory(): SessionMemory {
  const values = new Map<string, string>();
  return {
    get: (sessionId, what) => values.get(`${what} ${sessionId}`),
    delete: (sessionId, what) => values.delete(`${what} ${sessionId}`),
    set(sessionId, what, value) {
      // A map keeps the order of insertion, so its first key is the one written longest ago.
      values.delete(`${what} ${sessionId}`);
      values.set(`${what} ${sessionId}`, value);
      if (values.size > MAX_REMEMBERED) values.delete(values.keys().next().value!);
    },
  };
}

// A coding agent's call as a request for a gate.
import type { AskOptions } from '@holdpoint/client';
import { Attempt, type GateApi, obstacleOf } from '@holdpoint/client/runner';
import type { Gate } from '@holdpoint/contracts';
import type { JsonObject } from '@holdpoint/contracts/json';
import { type LocalCall, observe } from '@holdpoint/surroundings';
import type { SessionMemory } from './inbox';
import { offersOf } from './offers';
import type { ToolCall } from './protocol';
import { excerpt } from './words';

const TITLE_LENGTH = 80;
/** How long a server that answers, but only with 503, is tried before there is a gate to wait on. */
const OPEN_PATIENCE_MS = 30_000;

export interface FlowOptions extends Pick<
  AskOptions,
  'labels' | 'timeout' | 'leaseSeconds' | 'connectSeconds' | 'onPending'
> {
  /** A session is a task, keyed by its id. By default its title comes from the prompt. */
  task?: { title?: string; owner?: string; unattended?: boolean };
  /** The folder that the agent works in. By default, where its session made its first call. */
  root?: string;
}

/** A hook's process also has a quicker source of random bytes than WebCrypto. */
export type HookFlowOptions = FlowOptions & { random?: (bytes: number) => string };

type CallOptions = Pick<AskOptions, 'signal' | 'terminal' | 'ownCheck' | 'onPending' | 'messagesAfter'>;

export class Attempts {
  constructor(
    private readonly api: GateApi,
    private readonly memory: SessionMemory,
    private readonly options: HookFlowOptions,
    private readonly defaultTitle: string,
  ) {}

  for(call: ToolCall, more: CallOptions): Attempt {
    const { sessionId, callId, intent, boundaries } = call;
    const userRequest = this.memory.get(sessionId, 'prompt') || undefined;
    const title = titleOf(call.cwd, userRequest, this.defaultTitle);
    let giveUpAtMs = Date.now() + OPEN_PATIENCE_MS;
    const { root, ...options } = this.options;
    const local = this.localCallOf(call);
    return new Attempt(this.api, call.ask, {
      ...options,
      ...more,
      // A call that waited is read again from the machine, and may have been answered at the terminal.
      claims: call.ask.kind === 'tool' ? 'atOnce' : undefined,
      offerStore: offersOf(this.memory, sessionId),
      observe: local && (() => observe(local)),
      task: { title, ...this.options.task, key: sessionId },
      callId,
      intent,
      boundaries,
      userRequest,
      onPending: (gate) => {
        giveUpAtMs = Infinity;
        this.options.onPending?.(gate);
        more.onPending?.(gate);
      },
      onRetry: ({ error }) => {
        if (Date.now() > giveUpAtMs) throw error;
      },
    });
  }

  private localCallOf({
    sessionId,
    cwd,
    ask,
    boundaries,
    folders,
    ...call
  }: ToolCall): LocalCall | undefined {
    if (ask.kind !== 'tool' || !cwd) return undefined;
    // `cwd` follows the shell, and a `cd` must not move the project.
    const root = this.options.root || call.root || this.memory.get(sessionId, 'root');
    if (!root) this.memory.set(sessionId, 'root', cwd);
    const where = { cwd, root: root || cwd, folders };
    if (ask.server) return where;
    const args = ask.args as JsonObject;
    return boundaries?.includes('command')
      ? { ...where, command: args.command as LocalCall['command'] }
      : { ...where, tool: { name: ask.name, args } };
  }
}

/** Returns only if the call may go ahead. A question or a plan is not claimed: its approval is the answer. */
export async function spend(attempt: Attempt, gate: Gate): Promise<Gate> {
  if (gate.kind === 'tool') return attempt.claim(gate);
  if (gate.status === 'approved') return gate;
  throw obstacleOf(gate)!;
}

function titleOf(cwd = '', userRequest = '', fallback: string): string {
  const folder = cwd.split(/[/\\]/).findLast(Boolean) ?? fallback;
  const request = excerpt(userRequest.trim().split('\n')[0] ?? '', TITLE_LENGTH);
  return request ? `${folder}: ${request}` : folder;
}

import type { Gate } from '@holdpoint/contracts';
import type { ToolRunnableConfig } from '@langchain/core/tools';
import type { Holdpoint } from '../../holdpoint';
import type { GuardedCall } from '../shared/guarded-call';
import type { WaitForVerdictsOptions } from '../shared/options';
import { Verdicts } from '../shared/verdicts';

/** The value of our interrupt. It holds no arguments. */
export interface HoldpointInterrupt {
  type: 'holdpoint';
  gates: { id: string; callId: string }[];
}

/** With what LangGraph adds. Taking `interrupt` from here means that we load no second copy of the package. */
export type ToolConfig = ToolRunnableConfig & {
  state?: object;
  interrupt?: (value: HoldpointInterrupt) => unknown;
};

/** The calls that one run of a node is opening, by the state that it gave them all. */
const siblings = new WeakMap<object, Promise<Gate | null>[]>();

/**
 * Interrupts the node if this call, or another in it, needs a person. An interrupt throws away all of a node's
 * work, so a sibling that ran now would spend its approval on a result that nobody gets.
 */
export async function parkWithSiblings(
  holdpoint: Holdpoint,
  call: GuardedCall,
  config: ToolConfig,
): Promise<void> {
  const { interrupt, state = {} } = config;
  if (!interrupt)
    throw new TypeError('To park, run the tool in a graph that has a checkpointer, and pass on its config.');
  const opening = siblings.get(state) ?? [];
  const own = call.park();
  // A sibling's failure is its own to report.
  opening.push(own.catch(() => null));
  siblings.set(state, opening);
  await own;
  const gates = (await Promise.all(opening)).filter((gate) => gate !== null);
  siblings.delete(state);
  if (gates.length === 0) return;

  try {
    // It returns the values that the graph was resumed with, which decide nothing, and throws when they run out.
    for (;;) interrupt({ type: 'holdpoint', gates: gates.map(({ id, callId }) => ({ id, callId })) });
  } catch (error) {
    if ((error as Error).name === 'GraphInterrupt') throw error;
    // The graph cannot pause, as when it has no checkpointer, so nothing would come back for these.
    await Promise.allSettled(gates.map(({ id }) => holdpoint.withdrawGate(id)));
    throw error;
  }
}

interface Interrupt {
  value?: unknown;
}

/** What `invoke` returned, or what `getState` did. */
type Parked =
  { __interrupt__?: readonly Interrupt[] } | { tasks: readonly { interrupts: readonly Interrupt[] }[] };

/**
 * Whether a graph is parked on gates, and all of them are settled. If so, go on with `invoke(null, config)`:
 * each tool reads its own verdict.
 */
export async function canResume(
  holdpoint: Holdpoint,
  parked: Parked,
  options: WaitForVerdictsOptions = {},
): Promise<boolean> {
  const gates = interruptsOf(parked).flatMap(({ value }) => (isOurs(value) ? value.gates : []));
  const verdicts = new Verdicts(holdpoint, options);
  for (const { id } of gates) if (!(await verdicts.settled(id))) return false;
  return gates.length > 0;
}

function interruptsOf(parked: Parked): readonly Interrupt[] {
  if ('__interrupt__' in parked) return parked.__interrupt__ ?? [];
  // A graph's own state may have a field of this name.
  return 'tasks' in parked && 'next' in parked ? parked.tasks.flatMap(({ interrupts }) => interrupts) : [];
}

const isOurs = (value: unknown): value is HoldpointInterrupt =>
  (value as Partial<HoldpointInterrupt> | null | undefined)?.type === 'holdpoint';

import type { Gate, LoggedEvent } from '@holdpoint/contracts';
import { HoldpointApi } from './api';
import { type EventOptions, followFeed } from './feed';
import { type Action, askAndWait, guard } from './guard/guard';
import type { AskOptions, GuardOptions } from './guard/options';
import type { ActionAsk, AskInput } from './inputs';

/**
 * A client for one token. It holds no connection, and may be shared.
 *
 * @example
 * const holdpoint = new Holdpoint();
 * await holdpoint.guard({ kind: 'tool', name: 'refund', args: { order: 7 } }, ({ args }) => refund(args.order));
 */
export class Holdpoint extends HoldpointApi {
  /**
   * Asks, waits through any outage, claims the approval, runs the action once and reports how it went.
   * It returns or throws what the action did. If the action was not allowed, it throws a `GateError`.
   */
  guard<A extends ActionAsk, T>(ask: A, action: Action<A, T>, options: GuardOptions<T> = {}): Promise<T> {
    return guard(this, ask, action, options);
  }

  /**
   * Asks and waits, for what is not claimed: a question, a plan, a visual or a model change.
   * It returns the settled gate whatever its `status`, and throws `TaskStoppedError` if no gate could be opened.
   */
  ask(ask: AskInput, options: AskOptions = {}): Promise<Gate> {
    return askAndWait(this, ask, options);
  }

  /** The live feed, in order, with no gap or repeat across restarts. Skip the types that you do not know. */
  events(options: EventOptions = {}): AsyncGenerator<LoggedEvent> {
    return followFeed(this.transport, options);
  }
}

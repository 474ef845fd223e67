import type { LoggedEvent, Token } from '@holdpoint/contracts';
import { brokenPromise, type Fault, MALFORMED } from '../fault';
import { verdictIn } from './offers';

/** Finds a verdict that a bridge passed on for someone whom its token did not speak for. */
export class Bridges {
  private readonly tokens = new Map<string, Token>();

  check(event: LoggedEvent): Fault | undefined {
    try {
      if (event.type === 'holdpoint.token.issued.v1' && event.data.token.bridgeFor)
        this.tokens.set(event.data.token.id, event.data.token);
      if (event.type === 'holdpoint.token.revoked.v1') this.tokens.delete(event.data.token.id);
      const { bridge, by, offer } = verdictIn(event) ?? {};
      // An offer came by its bridge when it was made, and was checked then.
      if (!bridge || offer !== undefined) return undefined;
      const token = this.tokens.get(bridge.tokenId);
      const isInForce = token && (!token.expiresAt || event.time < token.expiresAt);
      if (isInForce && token.holder.name === bridge.name && token.bridgeFor!.includes(by!.name))
        return undefined;
      return brokenPromise(event, 'has a verdict from a token that was no bridge for that person');
    } catch {
      return brokenPromise(event, MALFORMED);
    }
  }
}

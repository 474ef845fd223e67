import type { OfferStore } from '@holdpoint/client/runner';
import { readOwnJson, writeJson } from '@holdpoint/contracts/json';
import type { SessionMemory } from './inbox';

/** The call that takes up an offer comes to another process than the one that was rejected. */
export const offersOf = (memory: SessionMemory, sessionId: string): OfferStore => ({
  get offers() {
    return readOwnJson<OfferStore['offers']>(memory.get(sessionId, 'offers') ?? '[]');
  },
  set offers(offers) {
    memory.set(sessionId, 'offers', writeJson(offers));
  },
});

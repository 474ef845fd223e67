// An approver's counter-offer: whether to take it, and how a later call is known to be the offered one.
import type { Gate } from '@holdpoint/contracts';
import {
  changesOf,
  isJsonObject,
  isPatched,
  type JsonObject,
  mayBeSame,
  mergePatch,
  writeJson,
} from '@holdpoint/contracts/json';
import type { GateInput } from '../inputs';

const MOST_KEPT = 100;
/** A request with `revises` has its ask twice, and must not be refused as too large for that. */
const MOST_CHARACTERS = 120_000;

/** Whether to run the offered call. `args` are the call's with the patch applied, and `gate` is the rejected one. */
export type TakeOffer = boolean | ((args: JsonObject, gate: Gate) => boolean | PromiseLike<boolean>);

const typeOf = (value: unknown) => (Array.isArray(value) ? 'array' : value === null ? 'null' : typeof value);

/** Whether the patch only replaces values with others of their type, so that code which took the old can take the new. */
export const keepsTypes = (args: JsonObject, patch: JsonObject): boolean =>
  changesOf(args, patch).every(({ from, to }) => typeOf(from) === typeOf(to));

/** The arguments to ask for next, if the gate has an offer that is to be taken. */
export async function offeredArgs({ ask }: GateInput, gate: Gate, take: TakeOffer = false) {
  const suggest = gate.decision?.suggest;
  // One that was taken is followed too: a replay must find out that the offered call has run.
  if (!take || !suggest || gate.offer?.status === 'withdrawn' || ask.kind !== 'tool') return undefined;
  const args = mergePatch(ask.args as JsonObject, suggest);
  return (take === true ? keepsTypes(ask.args as JsonObject, suggest) : await take(args, gate))
    ? args
    : undefined;
}

/** It has only what the gate shows, so no secret. */
export interface KeptOffer {
  task: string;
  gateId: string;
  name: string;
  shown: JsonObject;
  suggest: JsonObject;
}

export interface OfferStore {
  offers: KeptOffer[];
}

const stores = new WeakMap<object, OfferStore>();

/** Offers that were passed on to a model, which knows nothing of `revises` when it makes the offered call. */
export class OpenOffers {
  private readonly store: OfferStore;

  /** With no store, they are kept for as long as the client is. */
  constructor(client: object, store?: OfferStore) {
    this.store = store ?? stores.get(client) ?? { offers: [] };
    if (!store) stores.set(client, this.store);
  }

  /** Keeps the gate's own offer, and drops the one that it revises. */
  note({ task, revises }: GateInput, { id, ask, decision, offer }: Gate): void {
    const isOpen = offer?.status === 'open' && ask.kind === 'tool';
    if (!isOpen && !revises) return;
    const others = this.store.offers.filter(({ gateId }) => gateId !== id && gateId !== revises?.gateId);
    const own = isOpen
      ? { task: task.key, gateId: id, name: ask.name, shown: ask.args, suggest: decision!.suggest! }
      : [];
    this.store.offers = others.concat(own).slice(-MOST_KEPT);
  }

  /** A guess, which the server checks against the first gate's digest. A wrong one leaves the call to a person. */
  revisedBy({ task, ask }: GateInput): GateInput['revises'] {
    if (ask.kind !== 'tool') return undefined;
    const now = ask.args as JsonObject;
    for (const { gateId, shown, suggest, ...of } of this.store.offers.toReversed()) {
      if (of.task !== task.key || of.name !== ask.name || !isPatched(now, suggest)) continue;
      const args = reverted(now, suggest, shown);
      const first = { ...ask, args };
      if (mayBeSame(shown, args) && writeJson(first).length <= MOST_CHARACTERS) return { gateId, ask: first };
    }
    return undefined;
  }
}

/** `args`, with whatever the patch touches as it is in `shown`. */
function reverted(args: JsonObject, patch: JsonObject, shown: JsonObject): JsonObject {
  const members = new Map(Object.entries(args));
  for (const [key, change] of Object.entries(patch)) {
    const [now, then] = [members.get(key), Object.hasOwn(shown, key) ? shown[key] : undefined];
    if (then === undefined) members.delete(key);
    else if (isJsonObject(now) && isJsonObject(change) && isJsonObject(then))
      members.set(key, reverted(now, change, then));
    else members.set(key, then);
  }
  return Object.fromEntries(members);
}

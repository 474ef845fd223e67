import { createHash } from 'node:crypto';
import {
  hasMask,
  isJsonObject,
  type Json,
  type JsonObject,
  type LoggedEvent,
  MASK_START,
  mayBeSame,
  mergePatch,
  type Vote,
} from '@holdpoint/contracts';
import { showsNewDanger } from '@holdpoint/gate';
import { ERASURE } from '../entry';
import { brokenPromise, type Fault, MALFORMED, MOST_LISTED } from '../fault';

type Asked = Parameters<typeof showsNewDanger>[0] & { task: string; ask: JsonObject };
type Offer = Asked & { author: string; takenBy?: string };

/** Finds an approval that cites an offer which did not allow it. It needs the whole log, so not a receipt. */
export class Offers {
  private readonly undecided = new Map<string, Asked>();
  /** Each has the ask that it offers, and stays until it has served. */
  private readonly offers = new Map<string, Offer>();
  private readonly served = new Set<string>();
  /** Faults that are none if this gate turns out to have been erased. */
  private readonly doubts = new Map<string, Fault>();

  check(event: LoggedEvent, isAfterTombstone: boolean): Fault | undefined {
    try {
      const vote = verdictIn(event);
      const fault = vote?.offer === undefined ? undefined : this.faultIn(event, vote, isAfterTombstone);
      this.fold(event);
      return fault;
    } catch {
      return brokenPromise(event, MALFORMED);
    }
  }

  /** At the end of the log. */
  unexplained(): Fault[] {
    return [...this.doubts.values()].slice(0, MOST_LISTED);
  }

  private fold({ type, subject, data }: LoggedEvent): void {
    const [asked, offer] = [this.undecided.get(subject), this.offers.get(subject)];
    switch (type) {
      case 'holdpoint.gate.requested.v1': {
        if (data.status !== 'pending' && !data.revises) return;
        const { risk, impacts, safetyHold, delegation, task } = data;
        const ask = sketchOf(data.ask) as JsonObject;
        return void this.undecided.set(subject, {
          risk,
          impacts,
          safetyHold,
          delegation,
          task: task.id,
          ask,
        });
      }
      case 'holdpoint.gate.decided.v1': {
        const { verdict, suggest, by } = data.decision;
        if (asked && suggest && verdict === 'reject' && by.type === 'person') {
          const args = mergePatch(asked.ask.args, sketchOf(suggest) as JsonObject);
          this.offers.set(subject, { ...asked, ask: { ...asked.ask, args }, author: by.id });
        }
        return void this.undecided.delete(subject);
      }
      case 'holdpoint.gate.offer-taken.v1':
        return void (offer && (offer.takenBy ??= data.takenBy));
      case 'holdpoint.gate.offer-withdrawn.v1':
        return void this.offers.delete(subject);
      case 'holdpoint.gate.expired.v1':
      case 'holdpoint.gate.withdrawn.v1':
        return void this.undecided.delete(subject);
      case ERASURE:
        return void this.doubts.delete(subject);
      case 'holdpoint.content.pruned.v1':
        return data.gateIds?.forEach((id) => this.doubts.delete(id));
      default:
        return;
    }
  }

  private faultIn(event: LoggedEvent, vote: Vote, isAfterTombstone: boolean): Fault | undefined {
    const id = vote.offer!;
    const broken = (why: string) =>
      brokenPromise(event, `counts the offer of gate ${id.slice(0, 64)}, ${why}`);
    if (this.served.has(id)) return broken('which had served already');
    this.served.add(id);
    const [offer, asked] = [this.offers.get(id), this.undecided.get(event.subject)];
    this.offers.delete(id);

    const unlessErased = (gateId: string, fault: Fault) =>
      isAfterTombstone ? void this.doubts.set(gateId, fault) : fault;
    if (offer?.takenBy !== event.subject)
      return unlessErased(
        id,
        broken(offer ? 'which was not taken for it' : 'which was never made, or had ended'),
      );
    if (offer.author !== vote.by.id) return broken('which someone else made');
    if (!asked) return unlessErased(event.subject, broken('and does not revise it'));
    if (offer.task !== asked.task) return broken("which is another task's");
    // The log has only masked asks, and masking may have changed between the two.
    if (!mayBeSame(offer.ask, asked.ask)) return broken('which was of another call');
    return showsNewDanger(offer, asked) ? broken('which did not show its danger') : undefined;
  }
}

export function verdictIn({ type, data }: LoggedEvent): Vote | undefined {
  if (type === 'holdpoint.gate.voted.v1') return data.vote;
  return type === 'holdpoint.gate.decided.v1' ? data.decision : undefined;
}

/** An ask may be a megabyte, so a long text is kept as its hash. */
function sketchOf(value: Json): Json {
  if (Array.isArray(value)) return value.map(sketchOf);
  if (isJsonObject(value))
    return Object.fromEntries(Object.entries(value).map(([key, member]) => [key, sketchOf(member)]));
  if (typeof value !== 'string') return value;
  if (hasMask(value)) return MASK_START;
  return value.length < 44 ? value : createHash('sha256').update(value).digest('base64');
}

import { streamName } from '@holdpoint/contracts';
import { createInbox, type Msg, nanos } from 'nats';
import { type Delivery, type EventConsumer, REDELIVER_AFTER_MS, SHORT_WAIT_MS } from '../bus';
import type { JetStream } from './jetstream';

const BATCH_EVENTS = 256;
const BATCH_BYTES = 16 * 2 ** 20;
/** Each wait that passes quietly makes the next longer, so that an idle workspace costs next to nothing. */
const WAITS_MS = [SHORT_WAIT_MS, SHORT_WAIT_MS, 60_000, 300_000];
const ANSWER_WAIT_MS = 2000;

/**
 * Pulls by hand. The client's `fetch` holds a batch back until it is full or its time is up, and its `consume`
 * fetches ahead, so that events wait unacknowledged behind a handler that is retrying.
 */
export class PullConsumer implements EventConsumer {
  private isKnownToExist = false;
  private quietWaits = 0;

  constructor(
    private readonly jetStream: JetStream,
    private readonly workspace: string,
    private readonly name: string,
  ) {}

  async next(signal: AbortSignal): Promise<Delivery[] | undefined> {
    const config = { ack_wait: nanos(REDELIVER_AFTER_MS), max_ack_pending: 64 * BATCH_EVENTS };
    this.isKnownToExist ||= await this.jetStream.addConsumer(this.workspace, this.name, config);
    if (!this.isKnownToExist) return undefined;

    const waitMs = WAITS_MS[this.quietWaits] ?? WAITS_MS.at(-1)!;
    const startedAtMs = performance.now();
    const [first] = await this.pull({ batch: 1, expires: nanos(waitMs) }, waitMs, signal);
    // One that the broker cut short was not quiet.
    this.quietWaits = !first && performance.now() - startedAtMs > waitMs / 2 ? this.quietWaits + 1 : 0;
    if (!first) {
      // A consumer that has vanished looks like one with nothing to say.
      this.isKnownToExist = false;
      return [];
    }
    const batch = Math.min(placeOf(first).pending, BATCH_EVENTS - 1);
    const rest = batch ? await this.pull({ batch, max_bytes: BATCH_BYTES, no_wait: true }, 0, signal) : [];
    return [first, ...rest].map((message) => this.toDelivery(message));
  }

  private async pull(
    request: { batch: number; expires?: number; max_bytes?: number; no_wait?: true },
    waitMs: number,
    signal: AbortSignal,
  ): Promise<Msg[]> {
    const { connection } = this.jetStream;
    if (signal.aborted || !connection.isConnected) return [];
    const messages: Msg[] = [];
    let finish = (): void => undefined;
    const finished = new Promise<void>((resolve) => (finish = resolve));
    const inbox = createInbox(connection.inboxPrefix);
    const subscription = connection.nats.subscribe(inbox, {
      callback: (error, message) => {
        // An event keeps its own subject. What is addressed to the inbox is a status, and ends the pull.
        if (error || message.subject === inbox || messages.push(message) === request.batch) finish();
      },
    });
    const timer = setTimeout(finish, waitMs + ANSWER_WAIT_MS);
    signal.addEventListener('abort', finish);
    try {
      const subject = `$JS.API.CONSUMER.MSG.NEXT.${streamName(this.workspace)}.${this.name}`;
      connection.nats.publish(subject, JSON.stringify(request), { reply: inbox });
      await finished;
      // What is already on its way would otherwise wait for a redelivery.
      if (signal.aborted) await connection.confirms(() => subscription.drain());
      return messages;
    } finally {
      clearTimeout(timer);
      signal.removeEventListener('abort', finish);
      subscription.unsubscribe();
    }
  }

  private toDelivery(message: Msg): Delivery {
    const answer = (verb: string) => () => this.jetStream.connection.attempt(() => message.respond(verb));
    return {
      position: placeOf(message).position,
      body: message.string(),
      ack: answer('+ACK'),
      keep: answer('+WPI'),
      release: answer('-NAK'),
      park: answer('+TERM'),
    };
  }
}

/** Reads `$JS.ACK.[DOMAIN.ACCOUNT.]STREAM.CONSUMER.DELIVERIES.SEQUENCE.CONSUMER_SEQUENCE.TIME.PENDING`. */
function placeOf({ reply = '' }: Msg): { position: number; pending: number } {
  const tokens = reply.split('.');
  const [position, , , pending] = tokens.slice(tokens.length > 9 ? 7 : 5);
  return { position: Number(position), pending: Number(pending) };
}

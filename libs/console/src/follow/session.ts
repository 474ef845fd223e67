import {
  ApiError,
  type DecisionRequest,
  type Gate,
  type Holdpoint,
  isTransient,
  type LoggedEvent,
  type Me,
} from '@holdpoint/client';
import { collect } from '../collect';
import { decide } from '../decide';
import { execute } from '../execute';
import { firstWord, isCommand, parseLine } from '../grammar/command';
import { slashHint, whyHeld } from '../held';
import { eventLines, notice } from '../render/event';
import { standing } from '../render/fate';
import { gateLines } from '../render/gate';
import { localClock } from '../render/words';
import { resolveGate } from '../resolve';
import { bad, count, faint, idOf, type Line, line, warning } from '../text/line';
import { Offer, type Step } from './offer';

/** Where a session shows itself: a terminal, a web page, a pipe. */
export interface Screen {
  print(lines: Line[]): void;
  /** Replaces the prompt. Null takes it away. */
  prompt(prompt: Line | null): void;
  /** Gives the reader a moment to see that the gate they were about to answer is gone, before the next is shown. */
  linger(): Promise<void>;
  columns?(): number;
}

/**
 * Names what was on the screen when a line was begun. A surface takes it at the first keystroke and hands it
 * back with the line, which then decides nothing if another gate has been shown in between, or a line was held.
 */
export type Ticket = { readonly offer: Offer } | null;

/** What a verdict would come to. When this changes, the gate is offered anew. */
const termsOf = ({ approval: { approvers, quorum }, barred, grantOffer, safetyHold }: Gate) =>
  JSON.stringify([approvers, quorum, barred, grantOffer, safetyHold]);

const HELP = [
  'yes [note]    Approve the gate above (also y, ok)',
  'no [note]     Reject it (also n, reject, deny; on a question only the last two)',
  '/grant [note] Approve it, and allow what it offers for the rest of its task',
  '/always       As /grant, but for every task of its agent in its project',
  '/skip         Leave it for later, and go on to the next',
  '/COMMAND      Any of approvals, approve, reject, show, tasks, why, intervene,',
  '              stop and restart',
];

/** Offers pending gates one at a time. It has no I/O of its own, and takes one input after another. */
export class FollowSession {
  /** Oldest first, the one on offer included. */
  private waiting = new Map<string, Gate>();
  /** Skipped, or not this person's to decide. They come back if they are reassigned or escalated. */
  private readonly passed = new Set<string>();
  /** Decided here and already told, so that their events are not told again. */
  private readonly told = new Set<string>();
  private current: Ticket = null;
  private inputs: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly client: Holdpoint,
    private readonly me: Me,
    private readonly screen: Screen,
    private readonly taskId?: string,
  ) {}

  ticket(): Ticket {
    return this.current;
  }

  /** Call it whenever the feed has connected: gates from before then raise no event. */
  catchUp(): Promise<void> {
    return this.unbidden(async () => {
      const pending = await this.trackPending();
      if (pending === 0)
        this.screen.print([faint('Nothing is waiting. New gates appear here as they arrive.')]);
      if (!this.mayDecide) this.screen.print([notice('This token cannot decide, so no gate is offered.')]);
      else if (pending > 0 && !this.next)
        this.screen.print([
          faint(`Nothing is waiting for you. /approvals lists ${count(pending, 'other gate')}.`),
        ]);
    });
  }

  event(event: LoggedEvent): Promise<void> {
    return this.unbidden(async () => {
      const { type, subject, data } = event;
      if (/^holdpoint\.(person|group)\./.test(type)) await this.trackPending();
      const state = type.startsWith('holdpoint.gate.') && 'awaiting' in data ? data : null;
      if (type === 'holdpoint.gate.reassigned.v1' || type === 'holdpoint.gate.escalated.v1')
        this.passed.delete(subject);
      if (state?.awaiting === 'person') this.track(await this.client.getGate(subject));

      const isTold = type === 'holdpoint.gate.decided.v1' && this.told.delete(subject);
      const isShownWhole = type === 'holdpoint.gate.requested.v1' && this.next?.id === subject;
      if (!isTold && !isShownWhole) this.screen.print(eventLines(event, localClock));

      if (state && state.status !== 'pending') this.forget(subject);
    });
  }

  line(text: string, ticket: Ticket): Promise<void> {
    return this.inTurn(async () => {
      try {
        await this.take(text, ticket);
      } catch (error) {
        this.promptAnew();
        this.screen.print([line(bad('error: '), error instanceof Error ? error.message : String(error))]);
      }
    });
  }

  private get offer(): Offer | undefined {
    return this.current?.offer;
  }

  private get next(): Gate | undefined {
    const [oldest] = this.waiting.values();
    return oldest;
  }

  private get mayDecide(): boolean {
    return this.me.roles.some((role) => role === 'approver' || role === 'admin');
  }

  private async take(text: string, ticket: Ticket): Promise<void> {
    const { offer } = this;
    const [typed, rest] = firstWord(text);
    const word = typed.toLowerCase();
    if (word === '/help') return this.screen.print(HELP.map((row) => line(row)));
    // Only a command that we know, because the answer to a question may well be a path.
    const isForUs = word.startsWith('/') && isCommand(word.slice(1));
    if (isForUs && ticket?.offer === offer) return this.run(text);
    if (!word) return;
    if (!offer) {
      const hint = slashHint(text) ?? '/help lists what you can type.';
      return this.screen.print([notice(`No gate is on offer, so it did nothing. ${hint}`)]);
    }
    if (ticket !== this.current) {
      const what = ticket?.offer === offer ? 'prompt' : 'gate';
      return this.screen.print([
        notice(`That line was begun before this ${what} was shown, so it did nothing.`),
      ]);
    }
    if (word === '/skip' && !rest) return this.pass(offer.gate);

    const held =
      word === '/skip'
        ? '/skip takes no more words.'
        : await whyHeld(this.client, offer.gate, text, offer.question);
    const step: Step = held
      ? { held }
      : word === '/grant'
        ? offer.grant(rest)
        : word === '/always'
          ? offer.always(rest)
          : offer.take(text);
    if ('request' in step) return this.send(offer.gate, step.request);
    if ('lines' in step) return this.screen.print(step.lines);
    this.promptAnew();
    this.screen.print([line(warning('Nothing was decided or sent.'), ` ${step.held}`)]);
  }

  /** Voids the lines that were typed ahead, which counted on the one before them going through. */
  private promptAnew(): void {
    this.current &&= { ...this.current };
  }

  private async run(text: string): Promise<void> {
    const command = parseLine(text);
    if (command.name === 'follow') return this.screen.print([notice('You are following already.')]);
    if (command.name === 'show') return this.show(await resolveGate(this.client, command.gate));
    this.screen.print((await execute(this.client, command, this.screen.columns?.())).lines);
  }

  /** A reply is read as meant for the gate above it, so the last gate on the screen must be the one on offer. */
  private show(gate: Gate): void {
    const isOnOffer = gate.id === this.offer?.gate.id;
    if (!isOnOffer && this.waiting.has(gate.id)) {
      this.waiting = new Map([[gate.id, gate], ...this.waiting]);
      this.current = null;
      return;
    }
    this.screen.print(gateLines(gate, new Date()));
    if (isOnOffer || !this.offer) return;
    this.screen.print([[], notice('That gate is not on offer. This one is:')]);
    this.current = null;
  }

  private async send(gate: Gate, request: DecisionRequest): Promise<void> {
    try {
      const decided = await decide(this.client, this.me, gate, request);
      this.screen.print(decided.lines);
      if (decided.effect === 'voted') return this.pass(gate);
      this.told.add(gate.id);
      this.forget(gate.id);
    } catch (error) {
      if (error instanceof ApiError && error.gate && error.gate.status !== 'pending') {
        this.screen.print([notice('Too late: gate ', idOf(gate), ' is ', standing(error.gate), '.')]);
        return this.forget(gate.id);
      }
      if (error instanceof ApiError && error.code === 'forbidden') this.pass(gate);
      // A question starts again from its first answer.
      else if (gate.kind === 'question') this.current = null;
      throw isTransient(error)
        ? new Error(`${error.message} Your decision may not have arrived; it is safe to repeat.`)
        : error;
    }
  }

  /** Says how many are pending, whoever they wait for. */
  private async trackPending(): Promise<number> {
    const pending = await collect(
      this.client.listGates({ status: 'pending', taskId: this.taskId, limit: 500 }),
    );
    for (const gate of pending.reverse()) this.track(gate);
    return pending.length;
  }

  private track(gate: Gate): void {
    const { id, awaiting, approval, barred } = gate;
    const hasVoted = approval.votes.some(({ by }) => by.id === this.me.id);
    const hasSay = barred ? !barred.approve || !barred.reject : this.mayDecide;
    const isOurs = hasSay && awaiting === 'person' && !hasVoted && !this.passed.has(id);
    if (isOurs) this.waiting.set(id, gate);
    else this.waiting.delete(id);
    if (this.offer?.gate.id === id && (!isOurs || termsOf(gate) !== termsOf(this.offer.gate)))
      this.current = null;
  }

  private pass({ id }: Gate): void {
    this.forget(id);
    this.passed.add(id);
  }

  private forget(id: string): void {
    this.waiting.delete(id);
    this.passed.delete(id);
    if (this.offer?.gate.id === id) this.current = null;
  }

  /** For what the reader did not ask for. If it takes the offer away, no other follows at once, however soon it comes. */
  private unbidden(handle: () => Promise<void>): Promise<void> {
    return this.inTurn(async () => {
      const { offer } = this;
      await handle();
      if (!offer || offer === this.offer) return;
      this.screen.prompt(null);
      await this.screen.linger();
    });
  }

  private inTurn(handle: () => Promise<void>): Promise<void> {
    const done = this.inputs.then(handle).finally(() => this.present());
    this.inputs = done.catch(() => undefined);
    return done;
  }

  private async present(): Promise<void> {
    while (!this.offer && this.next) {
      const queued = this.next;
      // It may have been in the queue for long. Its ask never changes, so the old copy will do in an outage.
      const gate = await this.client.getGate(queued.id).catch(() => queued);
      this.track(gate);
      if (!this.waiting.has(gate.id)) continue;
      this.screen.print([[], ...gateLines(gate, new Date()), []]);
      this.current = { offer: new Offer(gate) };
    }
    this.screen.prompt(this.offer?.prompt(this.waiting.size - 1) ?? null);
  }
}

// Decides which messages should exist. Any replica may do it, any number of times.
import { type CardFacts, type Gate, isGateEvent, type LoggedEvent } from '@holdpoint/contracts';
import { inTraceOf, recordedTraceparent } from '@holdpoint/tracing';
import { brief, capitalised } from '../card/text';
import { teamOf } from '../channels';
import type { Context } from '../context';
import type { NewPost } from '../store/posts';
import { imagesOf } from './images';

/** A notifier that was off for longer does not bring up questions that old. */
const STALE_QUESTION_MS = 24 * 3_600_000;
const PLANS_AT_ONCE = 16;
export const RECIPIENT_UNITS = 300;

type Messaged = LoggedEvent<'holdpoint.task.messaged.v1'>;

const awaitsPerson = ({ status, awaiting }: Pick<Gate, 'status' | 'awaiting'>): boolean =>
  status === 'pending' && awaiting === 'person';

export const noChannel = (platform: string): string => `It has no ${capitalised(platform)} channel.`;

/** A gate's card in one chat, after its screenshots. */
export function cardPosts(
  workspace: string,
  gate: Gate,
  chat: string,
  recipient: string,
  part = '',
): NewPost[] {
  const post = {
    workspace,
    subject: gate.id,
    taskId: gate.task.id,
    chat,
    recipient: brief(recipient, RECIPIENT_UNITS),
    // Whoever is at the terminal gets the first look, unless this card was asked for.
    dueAt: recipient ? gate.terminal?.cardAt : null,
  };
  return [
    ...imagesOf(gate).map((_, index): NewPost => ({ ...post, role: 'images', part: String(index) })),
    { ...post, role: 'card', part },
  ];
}

export class Planner {
  constructor(
    private readonly context: Context,
    private readonly firstStartedAt: Date,
  ) {}

  /** An event is only a prompt: what is posted comes from the gate as it is now. */
  async onEvents(events: LoggedEvent[]): Promise<void> {
    const prompted: Record<string, string | undefined> = {};
    const waiting = new Map<string, LoggedEvent>();
    for (const event of events) {
      const traceparent = inTraceOf(event, recordedTraceparent);
      if (event.type === 'holdpoint.task.messaged.v1') await inTraceOf(event, () => this.onMessage(event));
      else if (/^holdpoint\.(gate|task|content)\./.test(event.type)) prompted[event.subject] = traceparent;
      if (event.type === 'holdpoint.task.erased.v1') await this.forget(event.subject);
      // What was pending before the first start is found by reconciling, at far less cost than by its history.
      if (isGateEvent(event) && awaitsPerson(event.data) && new Date(event.time) >= this.firstStartedAt) {
        waiting.set(event.subject, event);
        // A request opens a task that had ended, and its thread says so.
        prompted[event.data.task.id] = traceparent;
      }
      // A gate never waits again, so a notifier that is behind need not ask about those that have settled since.
      if (isGateEvent(event) && event.data.status !== 'pending') waiting.delete(event.subject);
    }
    const subjects = Object.keys(prompted);
    if (subjects.length > 0) await this.context.posts.prompt(subjects, prompted);
    const gates = await this.stillPending([...waiting.values()]);
    while (gates.length > 0) {
      await Promise.all(
        gates
          .splice(0, PLANS_AT_ONCE)
          .map((event) => inTraceOf(event, () => this.plan(event.workspace, event.subject))),
      );
    }
    for (const { type, subject, time } of events) {
      if (type === 'holdpoint.gate.stuck.v1' && waiting.has(subject))
        await this.context.posts.add(await this.reminders(subject, time, `stuck ${time}`));
    }
  }

  /** In case an event was missed, or someone has linked a chat since. */
  async reconcile(isStopping: () => boolean): Promise<void> {
    for await (const { workspace, gateId } of this.context.gates.pending()) {
      if (isStopping()) return;
      await this.plan(workspace, gateId);
    }
  }

  /** A notifier that is far behind would otherwise fetch the facts of thousands of gates that have settled. */
  private async stillPending(events: LoggedEvent[]): Promise<LoggedEvent[]> {
    if (events.length < 2) return events;
    const ids = events.map(({ subject }) => subject);
    // A batch is of one workspace.
    const pending = await this.context.gates.pendingAmong(events[0]!.workspace, ids);
    return events.filter(({ subject }) => pending.has(subject));
  }

  private async plan(workspace: string, gateId: string): Promise<void> {
    const { gates, posts, channels, name, isPersonal } = this.context;
    const facts = await gates.facts(workspace, gateId);
    if (typeof facts !== 'object' || !awaitsPerson(facts.gate)) return;
    const { gate, links } = facts;
    const team = teamOf(channels, workspace, gate);
    await posts.add([
      ...links.flatMap(({ chat, person }) => cardPosts(workspace, gate, chat, person)),
      ...(team.chat ? cardPosts(workspace, gate, team.chat, team.name) : []),
      ...(isPersonal ? [] : receipts(workspace, facts, team.chat !== undefined)),
      ...(await this.reminders(gate.id, gate.approval.remindedAt)),
    ]);
    if (gate.delegation && !team.chat && !isPersonal) {
      await gates.report(workspace, facts, {
        chat: '',
        to: team.name,
        status: 'failed',
        detail: noChannel(name),
      });
    }
  }

  /** Only where the card was there before: to anyone else the card itself is news. */
  private async reminders(id: string, at: string | null, part = ''): Promise<NewPost[]> {
    if (!at) return [];
    return (await this.context.posts.about(id))
      .filter((post) => post.role === 'card' && !post.part && post.createdAt < new Date(at))
      .map((card) => ({ ...card, role: 'reminder', part, message: null }));
  }

  private async forget(taskId: string): Promise<void> {
    await this.context.questions.forget(taskId);
    await this.context.posts.promptQuestions(taskId);
  }

  private async onMessage(event: Messaged): Promise<void> {
    const { gates, posts, questions } = this.context;
    const { task, message } = event.data;
    if (new Date(event.time) < this.firstStartedAt) return;
    if (message.from.type === 'agent') await this.planQuestion(event);
    else if (message.replyTo) {
      await questions.answer(task.id, message.replyTo, message);
      await posts.prompt([message.replyTo]);
    } else return;
    // Another replica may have dealt with the task's erasure before this was stored.
    if ((await gates.audience(event.workspace, task.id)) === 'erased') await this.forget(task.id);
  }

  private async planQuestion({ workspace, time, data }: Messaged): Promise<void> {
    const { gates, posts, questions, channels, database } = this.context;
    const { agent, task, message } = data;
    if (Date.now() - Date.parse(time) > STALE_QUESTION_MS) return;
    const audience = await gates.audience(workspace, task.id);
    if (audience === 'erased') return;
    const links = audience?.links ?? [];
    const channel = channels.get(workspace);
    const chats = [...links, ...(channel ? [{ chat: channel, person: 'the team' }] : [])];
    const post = { workspace, subject: message.id, taskId: task.id, role: 'question', part: '' } as const;
    // Planned once, so that a replay does not bring it to someone who has linked a chat since.
    await database.transaction(async (sql) => {
      if (!(await questions.add({ agent, task, message }, sql))) return;
      await posts.add(
        chats.map(({ chat, person }) => ({ ...post, chat, recipient: person })),
        sql,
      );
    });
    await posts.prompt([message.id]);
  }
}

/** Where the source is not known, those who get the card are the only ones left to tell of a failure. */
function receipts(workspace: string, facts: CardFacts, hasChannel: boolean): NewPost[] {
  const source = facts.gate.delegation && (facts.source ?? (hasChannel ? null : facts));
  if (!source) return [];
  const post = {
    workspace,
    subject: facts.gate.id,
    taskId: source.task.id,
    role: 'receipt',
    part: '',
  } as const;
  return source.links.map(({ chat, person }) => ({ ...post, chat, recipient: person }));
}

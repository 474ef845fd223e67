// What one person can do to one gate from one chat.
import { randomUUID } from 'node:crypto';
import { ApiError, type Holdpoint } from '@holdpoint/client';
import {
  awaited,
  CommandError,
  parseAnswer,
  parseReply,
  textOf,
  wasVoteMasked,
  whyHeld,
} from '@holdpoint/console';
import {
  type Answers,
  type AskOf,
  type CardFacts,
  type DecisionRequest,
  ProblemError,
} from '@holdpoint/contracts';
import { needsSubmit, type View } from '../card/buttons';
import { GRANT_TOO_LONG, sightOf, WHOLE_FAILED } from '../card/gate-card';
import { endingLine } from '../card/standing';
import { type Detail, detailOf } from '../card/whole';
import type { ChatContext } from '../context';
import { cardPosts } from '../delivery/planner';
import type { Account, Feedback } from '../platform';
import { isDelivered, type NewPost } from '../store/posts';
import { done, notice, refusal, tooLate } from './feedback';

const MASKED = 'Something you typed looked like a secret, and was masked.';
const NUMBERS = /^#?\d[\d\s,.)]*$/;
const NO_SUCH_OPTION =
  'A number picks nothing on this card, so nothing changed. Tap a button, or say it in words.';

export class GateInChat {
  private constructor(
    private readonly context: ChatContext,
    private readonly account: Account,
    private readonly client: Holdpoint,
    private readonly workspace: string,
    private readonly chat: string,
    private readonly facts: CardFacts,
    private readonly view: View,
    private readonly hasCard: boolean,
  ) {}

  /** Reads the gate as the notifier, not as the person, so that a stranger's decision is still tried, refused and logged. */
  static async open(
    context: ChatContext,
    account: Account,
    gateId: string,
    chat: string,
  ): Promise<GateInChat> {
    const client = context.gates.clientOf(account);
    const posts = await context.posts.about(gateId);
    const workspace = posts[0]?.workspace ?? (await client.getMe()).workspace;
    const facts = await context.gates.facts(workspace, gateId);
    const hasCard = posts.some((post) => post.role === 'card' && post.chat === chat && isDelivered(post));
    if (typeof facts !== 'object') throw new ProblemError(facts ?? 'not_found', 'An admin erased this gate.');
    const view = await context.views.of(gateId, chat, posts);
    return new GateInChat(context, account, client, workspace, chat, facts, view, hasCard);
  }

  async decide(request: DecisionRequest): Promise<Feedback> {
    const { name, platform } = this.context;
    const before = this.facts.gate;
    const { isPartial, isGrantCut, shownHash } = sightOf(this.facts, this.view, platform);
    // An offer approves all that its patch leaves alone.
    if (isPartial && (request.verdict === 'approve' || request.suggest)) {
      await this.checkOpenToThem();
      return refusal(
        'You have seen only part of this request, so nothing changed. Tap Show all on its card, or use /show, first.',
      );
    }
    if (isGrantCut && request.grant) {
      await this.checkOpenToThem();
      return refusal(`Nothing changed. ${GRANT_TOO_LONG}`);
    }
    // A command can decide a gate that was never shown here, and then there is nothing to vouch for.
    const gate = await this.client.decideGate(before.id, {
      ...request,
      shownHash: this.hasCard ? shownHash : undefined,
    });
    const me = await this.client.getMe();
    if (gate.status === 'pending') {
      const isRepeat = before.approval.votes.some(({ by }) => by.id === me.id);
      const counted = `${isRepeat ? 'You had already voted' : 'Your vote is counted'}. It still waits for ${awaited(gate)}.`;
      return notice(!isRepeat && wasVoteMasked(gate, me, request.note) ? `${MASKED} ${counted}` : counted);
    }
    // A repeat of the verdict that stands is answered like the first.
    if (before.status !== 'pending' || gate.decision?.by.id !== me.id || gate.decision.via !== name)
      return tooLate(gate);
    const ending = textOf(endingLine(gate));
    return gate.decision.masked ? notice(`${MASKED} ${ending}`) : done(ending);
  }

  /** Only a bare verdict word is a verdict: "yes but only staging" says what to do instead. */
  async reply(text: string): Promise<Feedback> {
    const { kind, id } = this.facts.gate;
    const reply = parseReply(text, kind, id);
    if (reply.type === 'answer') return this.answer(reply.text);
    if (NUMBERS.test(text.trim())) return refusal(NO_SUCH_OPTION);
    await this.holdIfAstray(text);
    if (reply.type === 'verdict' && !reply.note) return this.decide({ verdict: reply.verdict });
    return this.decide({ verdict: 'reject', note: text.trim() });
  }

  /** Throws if the text was probably meant for another gate, or as a command. */
  async holdIfAstray(text: string, question?: AskOf<'question'>['questions'][number]): Promise<void> {
    const { gate } = this.facts;
    const why = await whyHeld(this.client, gate, text, question).catch(async (error: unknown) => {
      if (error instanceof ApiError && error.code === 'unauthenticated')
        await this.context.gates.reportRefusal(this.account, gate.id);
      throw error;
    });
    if (why) throw new CommandError('usage', `Nothing changed. ${why}`);
  }

  /** Travels with the options that are picked. */
  async answer(text: string): Promise<Feedback> {
    const { questions } = this.ask;
    await this.holdIfAstray(text, questions.length === 1 ? questions[0] : undefined);
    // Of several questions, it could be an option of any.
    if (questions.length > 1 && NUMBERS.test(text.trim())) return refusal(NO_SUCH_OPTION);
    const picked = this.answersOf(this.view.picks);
    const [only] = questions;
    if (!only || questions.length > 1)
      return this.decide({ verdict: 'approve', answers: picked, note: text });
    const earlier = only.multiple ? (Object.values(picked)[0] ?? []) : [];
    const answers = { [only.id]: [...new Set([...earlier, ...parseAnswer(text, only)])] };
    return this.decide({ verdict: 'approve', answers });
  }

  async pick(index: number, place: number): Promise<Feedback> {
    const { questions } = this.ask;
    const question = questions[index];
    if (!question?.options?.[place]) throw new CommandError('usage', 'This question has no such option.');
    const picks = questions.map((_, each) => this.view.picks[each] ?? []);
    const before = picks[index] ?? [];
    const wasPicked = question.multiple && before.includes(place);
    picks[index] = wasPicked
      ? before.filter((each) => each !== place)
      : question.multiple
        ? [...before, place]
        : [place];
    if (!needsSubmit(this.ask) && picks.every(({ length }) => length > 0)) return this.submit(picks);
    await this.change({ picks });
    return done(wasPicked ? 'Unpicked' : 'Picked');
  }

  async turnTo(page: number): Promise<Feedback> {
    await this.change({ page: Number.isInteger(page) && page < 1e6 ? page : 0 });
    return done('More options');
  }

  async submit(picks = this.view.picks): Promise<Feedback> {
    const answers = this.answersOf(picks);
    if (Object.keys(answers).length > 0) return this.decide({ verdict: 'approve', answers });
    await this.checkOpenToThem();
    return refusal('Pick an option first, or type an answer.');
  }

  /** Once for each chat. */
  async deliver(detail: Detail): Promise<Feedback> {
    const { posts, platform } = this.context;
    await this.client.getGate(this.facts.gate.id);
    if (detail === 'whole' && this.view.hasWholeFailed) return refusal(WHOLE_FAILED);
    const pages = detailOf(this.facts.gate, detail, platform);
    await posts.add(pages.map((_, page) => this.post(detail, String(page))));
    return done('It is in the chat, below the card.');
  }

  /** A card that was asked for comes again, at the end of the chat, with all of the request. */
  async show(): Promise<void> {
    const { posts, platform } = this.context;
    await this.client.getGate(this.facts.gate.id);
    await posts.add(cardPosts(this.workspace, this.facts.gate, this.chat, '', randomUUID()));
    if (sightOf(this.facts, this.view, platform).isPartial) await this.deliver('whole');
  }

  async askForText(data: string): Promise<Feedback> {
    await this.checkOpenToThem();
    await this.context.posts.add([this.post('prompt', `${data} ${randomUUID()}`)]);
    return done('Type it below.');
  }

  private get ask(): AskOf<'question'> {
    const { ask } = this.facts.gate;
    if (ask.kind !== 'question') throw new CommandError('usage', 'This gate is not a question.');
    return ask;
  }

  private answersOf(picks: number[][]): Answers {
    const answers = this.ask.questions.map(({ id, options = [] }, index) => {
      const labels = options.filter((_, place) => picks[index]?.includes(place)).map(({ label }) => label);
      return [id, labels] as const;
    });
    return Object.fromEntries(answers.filter(([, labels]) => labels.length > 0));
  }

  private async change(view: Partial<View>): Promise<void> {
    const { id } = this.facts.gate;
    await this.checkOpenToThem();
    await this.context.views.save(id, this.chat, { ...this.view, ...view });
    await this.context.posts.prompt([id]);
  }

  /** For what changes the card but decides nothing. A decision is authorised by gate-service alone. */
  private async checkOpenToThem(): Promise<void> {
    const { id } = this.facts.gate;
    const refuse = async (error: unknown): Promise<never> => {
      await this.context.gates.reportRefusal(this.account, id);
      throw error;
    };
    const [gate, me] = await Promise.all([this.client.getGate(id), this.client.getMe()]).catch(
      (error: unknown) => {
        if (error instanceof ApiError && ['unauthenticated', 'not_found'].includes(error.code))
          return refuse(error);
        throw error;
      },
    );
    if (gate.status !== 'pending')
      throw new ProblemError('already_settled', 'The gate is settled.', { gate });
    // An admin may reject a stuck gate, whoever it names.
    if (gate.stuck && me.roles.includes('admin')) return;
    const isNamed =
      gate.barred?.coverFor ??
      gate.approval.approvers?.some((name) => [me.name, ...me.groups].includes(name)) ??
      true;
    const isInReach = me.agents === 'all' || me.agents.includes(gate.agent);
    if (!isNamed || !isInReach || !me.roles.some((role) => role === 'approver' || role === 'admin')) {
      await refuse(new ProblemError('forbidden', 'You may not decide this gate, so nothing changed.'));
    }
  }

  private post(role: NewPost['role'], part: string): NewPost {
    const { id, task } = this.facts.gate;
    return {
      workspace: this.workspace,
      subject: id,
      taskId: task.id,
      role,
      part,
      chat: this.chat,
      recipient: '',
    };
  }
}

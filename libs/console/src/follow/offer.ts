import type { DecisionRequest, Gate } from '@holdpoint/client';
import { CommandError } from '../errors';
import { isNumbered, noteIn, parseAnswer, parseReply, type Question } from '../grammar/reply';
import { slashHint } from '../held';
import { questionLines } from '../render/ask';
import { lastingOffer } from '../render/grants';
import { indented } from '../text/layout';
import { faint, idOf, type Line, line, strong } from '../text/line';

/** What a line did to an offer: it completed a decision, there is more to ask, or it is held for this reason. */
export type Step = { request: DecisionRequest } | { lines: Line[] } | { held: string };

/** A gate that is on the screen, and the answers that it has so far. */
export class Offer {
  private readonly answers: [id: string, answer: string[]][] = [];

  constructor(readonly gate: Gate) {}

  private get questions() {
    return this.gate.ask.kind === 'question' ? this.gate.ask.questions : [];
  }

  /** The one that the next line answers. */
  get question(): Question | undefined {
    return this.questions[this.answers.length];
  }

  private get grantHint(): string {
    if (this.gate.kind === 'plan') return ', or /grant to accept its edits too';
    if (lastingOffer(this.gate)) return ', /grant or /always';
    return this.gate.grantOffer ? ', or /grant' : '';
  }

  /** Approves, and takes what is on offer for the rest of the task. */
  grant(note: string): Step {
    if (this.gate.barred?.approve) return { held: this.gate.barred.approve };
    const request = { verdict: 'approve', note: noteIn(note, this.gate.id) || undefined } as const;
    if (this.gate.kind === 'plan') return { request: { ...request, mode: 'accept_edits' } };
    if (this.gate.grantOffer) return { request: { ...request, grant: true } };
    return { held: 'This gate offers no grant.' };
  }

  /** Approves, and takes what is on offer for the project. */
  always(note: string): Step {
    const { barred, id } = this.gate;
    const whyNot = barred?.approve ?? barred?.lasting;
    if (whyNot || !lastingOffer(this.gate))
      return { held: whyNot ?? 'This gate offers no grant for its project.' };
    return { request: { verdict: 'approve', note: noteIn(note, id) || undefined, grant: 'project' } };
  }

  prompt(othersWaiting: number): Line {
    const { gate, question, questions, answers } = this;
    const more = othersWaiting > 0 && faint(` (+${othersWaiting} waiting)`);
    if (gate.barred?.approve) return line(strong('Reject '), idOf(gate), '?', more, ' [reject, or /skip] ');
    if (!question) {
      const verb = gate.safetyHold?.enforcement === 'soft' ? 'Allow ' : 'Approve ';
      return line(strong(verb), idOf(gate), '?', more, ` [yes/no${this.grantHint}] `);
    }
    const place = questions.length > 1 && ` question ${answers.length + 1} of ${questions.length}`;
    const ways = question.options?.length
      ? `${isNumbered(question) ? 'number' : 'option'}/text/reject`
      : 'text/reject';
    return line(strong('Answer '), idOf(gate), place, more, ` [${ways}] `);
  }

  take(text: string): Step {
    const { gate, question, questions, answers } = this;
    const reply = parseReply(text, gate.kind, gate.id);
    if (reply.type === 'nothing')
      return { held: slashHint(text) ?? 'Start with the word yes or no, or type /help.' };
    const barred = gate.barred?.[reply.type === 'verdict' ? reply.verdict : 'approve'];
    if (barred) return { held: barred };
    if (reply.type === 'verdict') return { request: { verdict: reply.verdict, note: reply.note } };
    if (!question) return { held: 'Every question has its answer.' };
    try {
      answers.push([question.id, parseAnswer(reply.text, question)]);
    } catch (error) {
      if (error instanceof CommandError) return { held: error.message };
      throw error;
    }
    if (answers.length < questions.length)
      return { lines: indented(questionLines(questions, answers.length)) };
    return { request: { verdict: 'approve', answers: Object.fromEntries(answers) } };
  }
}

import type { DecisionRequest, Gate } from '@holdpoint/client';
import { isNumbered, parseAnswer, parseReply } from '../grammar/reply';
import { questionLines } from '../render/ask';
import { indented } from '../text/layout';
import { faint, idOf, type Line, line, strong, warning } from '../text/line';

/** What a line did to an offer: it completed a decision, or there is something more to say. */
export type Step = { request: DecisionRequest } | { lines: Line[] };

/** A gate that is on the screen, and the answers that it has so far. */
export class Offer {
  private readonly answers: [id: string, answer: string[]][] = [];

  constructor(readonly gate: Gate) {}

  private get questions() {
    return this.gate.ask.kind === 'question' ? this.gate.ask.questions : [];
  }

  private get grantHint(): string {
    if (this.gate.kind === 'plan') return ', or /grant to accept its edits too';
    return this.gate.grantOffer ? ', or /grant' : '';
  }

  /** Approves, and takes what is on offer for the rest of the task. */
  grant(note: string): Step {
    const request = { verdict: 'approve', note: note || undefined } as const;
    if (this.gate.kind === 'plan') return { request: { ...request, mode: 'accept_edits' } };
    if (this.gate.grantOffer) return { request: { ...request, grant: true } };
    return { lines: [line(warning('Nothing was decided or sent.'), ' This gate offers no grant.')] };
  }

  prompt(othersWaiting: number): Line {
    const { gate, questions, answers } = this;
    const more = othersWaiting > 0 && faint(` (+${othersWaiting} waiting)`);
    const question = questions[answers.length];
    if (!question) {
      return line(
        strong(gate.safetyHold?.enforcement === 'soft' ? 'Allow ' : 'Approve '),
        idOf(gate),
        '?',
        more,
        ` [yes/no${this.grantHint}] `,
      );
    }
    const place = questions.length > 1 && ` question ${answers.length + 1} of ${questions.length}`;
    const ways = question.options?.length
      ? `${isNumbered(question) ? 'number' : 'option'}/text/reject`
      : 'text/reject';
    return line(strong('Answer '), idOf(gate), place, more, ` [${ways}] `);
  }

  take(text: string): Step {
    const { questions, answers } = this;
    const reply = parseReply(text, this.gate.kind);
    if (reply.type === 'verdict') return { request: { verdict: reply.verdict, note: reply.note } };
    const question = questions[answers.length];
    if (reply.type === 'nothing' || !question) {
      const help = ' Start with the word yes or no, or type /help.';
      return { lines: text.trim() ? [line(warning('Nothing was decided or sent.'), help)] : [] };
    }
    answers.push([question.id, parseAnswer(reply.text, question)]);
    if (answers.length < questions.length)
      return { lines: indented(questionLines(questions, answers.length)) };
    return { request: { verdict: 'approve', answers: Object.fromEntries(answers) } };
  }
}

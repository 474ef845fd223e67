import type { Gate } from '@holdpoint/client';
import type { Answers } from '@holdpoint/contracts';
import { misuse } from '../errors';
import { parseAnswer } from './reply';

/** From `ID=ANSWER`, or the answer alone where the gate has one question. */
export function parseAnswers(typed: string[], { ask }: Gate): Answers {
  if (ask.kind !== 'question') {
    throw misuse(`This is a ${ask.kind} gate, and only a question takes an answer.`);
  }
  const answers = new Map<string, string[]>();
  const longestIdFirst = ask.questions.toSorted((a, b) => b.id.length - a.id.length);
  for (const text of typed) {
    const named = longestIdFirst.find(({ id }) => text.startsWith(`${id}=`));
    const question = named ?? (ask.questions.length === 1 ? ask.questions[0] : undefined);
    if (!question) {
      const ids = ask.questions.map(({ id }) => id).join(', ');
      throw misuse(`Give each answer as ID=ANSWER. The questions' ids are: ${ids}.`);
    }
    const answer = named ? text.slice(named.id.length + 1) : text;
    if (!answer.trim()) throw misuse(`The answer to "${question.id}" is empty.`);
    const all = new Set([...(answers.get(question.id) ?? []), ...parseAnswer(answer, question)]);
    if (all.size > 1 && !question.multiple) {
      throw misuse(`The question "${question.id}" takes one answer.`);
    }
    answers.set(question.id, [...all]);
  }
  return Object.fromEntries(answers);
}

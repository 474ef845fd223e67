// What a button carries. It is all that a tap needs, so a button outlives a restart and works on a duplicate card.
import type { Form } from './model';

const ON_GATE = [
  'approve',
  'grant',
  'always',
  'edits',
  'reject',
  'write',
  'whole',
  'payload',
  'pick',
  'page',
  'submit',
  'open',
] as const;
const ON_TASK = ['stop', 'reply'] as const;
const VERBS = [...ON_GATE, ...ON_TASK];
export type Verb = (typeof VERBS)[number];

export interface Action {
  verb: Verb;
  /** The id of a gate, or for `stop` and `reply` of a task. */
  id: string;
  /** `pick` has a question's and an option's place, `page` a page, and `reply` the id of a message. */
  args: string[];
}

export const dataOf = (verb: Verb, id: string, ...args: (string | number)[]): string =>
  [verb, id, ...args].join(':');

/** A platform does not promise that a tap's data came from one of our buttons. */
export function actionOf(data: string): Action | undefined {
  const [word, id, ...args] = data.split(':');
  const verb = VERBS.find((each) => each === word);
  return verb && id && /^[a-z]+(:[a-z0-9]{1,64}){1,3}$/.test(data) ? { verb, id, args } : undefined;
}

/** The form that a button opens, if it has one. */
export function formOf(data: string): Form | undefined {
  const action = actionOf(data);
  if (action?.verb === 'reply') return { title: 'Reply to the agent', label: 'Your reply' };
  if (action?.verb !== 'write') return undefined;
  return action.args[0] === 'answer'
    ? { title: 'Answer the agent', label: 'Your answer' }
    : { title: 'Reject with a note', label: 'What should the agent do instead?' };
}

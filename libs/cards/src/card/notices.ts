// The messages that are not a gate's card. None of them says that an approval is needed.
import { askSummary, shortId, textOf } from '@holdpoint/console';
import type { Gate, Message, Task, TaskRef } from '@holdpoint/contracts';
import { dataOf, formOf } from './actions';
import { fitted, type Part } from './fit';
import { type Layout, linkTo, gateTag, type Shown, SUMMARY_UNITS } from './gate-card';
import { headline } from './heading';
import type { Card, Line } from './model';
import { taskLine } from './request';
import { endingLine, stuckLine, toneOf, waitingLine, who } from './standing';
import { brief, clipped, faint, paragraph, strong, visible, words } from './text';

/** A message whose first line is also its summary. */
export function plainCard(first: Line, ...others: (Line | false | null)[]): Card {
  return {
    summary: clipped(textOf(first), SUMMARY_UNITS),
    tone: 'neutral',
    blocks: paragraph(first, ...others),
    buttons: [],
  };
}

const system = (text: string): Line => words(strong('System: '), text);
const standingLine = (gate: Gate) => (gate.status === 'pending' ? waitingLine(gate) : endingLine(gate));

/** A gate that was not erased and is gone all the same was opened after a backup that has been restored. */
export const erasedCard = (gateId: string, wasErased: boolean): Card =>
  plainCard(system(`${gateTag(gateId)} ${wasErased ? 'was erased by an admin' : 'no longer exists'}.`));

export const erasedTaskCard = (taskId: string): Card =>
  plainCard(system(`task ${shortId(taskId)} was erased by an admin.`));

/** Text from another service, such as a signed checkpoint, to be copied out again as it is. */
export function recordCard(text: string): Card {
  const card = plainCard(system('for the record'));
  return { ...card, blocks: [...card.blocks, { type: 'code', text: visible(text) }] };
}

export const testCard = (): Card =>
  plainCard(system('this is the test that you asked for. Gates that wait for you will arrive here.'));

/**
 * Takes the place of a card that is withdrawn. Nothing of the request is in it, so an erasure has nothing left to reach.
 * Only someone who may still hear of the gate learns how it ended.
 */
export function closingCard(gateId: string, gate?: Gate): Card {
  const isEnded = gate !== undefined && gate.status !== 'pending';
  const ending = isEnded && endingLine(gate);
  const by = isEnded && gate.decision && !gate.withdrawal && ` ${who(gate.decision)}`;
  return plainCard(
    ending ? words(ending[0], by) : words(strong('No longer waiting for you')),
    words(gateTag(gateId), isEnded && ` of ${gate.agent}`),
  );
}

export function reminderCard({ gate, url }: Shown): Card {
  const state = gate.status === 'pending' ? 'still waiting' : 'no longer waiting';
  const card = plainCard(
    system(`${state}. ${headline(gate)}.`),
    standingLine(gate),
    words(faint(gateTag(gate.id))),
  );
  return { ...card, link: linkTo(url) };
}

/** An edit pings nobody, so this tells those who had the card before its gate became stuck. */
export function stuckCard({ gate, url }: Shown): Card {
  const card = plainCard(
    system(`${gate.stuck ? 'nobody can approve this' : 'no longer stuck'}. ${headline(gate)}.`),
    gate.stuck ? stuckLine(gate) : standingLine(gate),
    words(faint(gateTag(gate.id))),
  );
  return { ...card, link: linkTo(url) };
}

/** For the conversation that delegated the work. `failure` is why the target was not told. */
export function receiptCard({ gate, url }: Shown, failure: string | null): Card {
  const target = gate.delegation?.team ? `team ${brief(gate.delegation.team, 40)}` : 'the team';
  const card = plainCard(words(strong(`📨 Delegated work: ${headline(gate)}`)), taskLine(gate.task));
  const isPending = gate.status === 'pending';
  return {
    ...card,
    tone: toneOf(gate),
    link: linkTo(url),
    blocks: [
      ...card.blocks,
      { type: 'quote', text: clipped(textOf(askSummary(gate.ask, 120)), 300) },
      ...paragraph(
        failure && system(`the notice to ${target} failed. ${brief(failure, 200)}`),
        failure && isPending && words('The gate stays open, and can be decided on the web or in the CLI.'),
        standingLine(gate),
        gate.advice && words(brief(gate.advice, 200)),
        words(faint(gateTag(gate.id))),
      ),
    ],
  };
}

/** Starts a task's thread. */
export function threadCard(task: Task): Card {
  const state = task.stop ? `🛑 Stopped ${who(task.stop)}` : task.status === 'ended' ? '🏁 Ended' : null;
  const card = plainCard(
    words(strong(`🧵 ${brief(task.title || task.key, 100)}`)),
    words(faint(`Task ${shortId(task.id)} of agent ${task.agent}. Its requests are in this thread.`)),
    words(state),
  );
  const stop = { label: 'Stop', data: dataOf('stop', task.id), style: 'danger' } as const;
  return { ...card, buttons: task.status === 'active' ? [[stop]] : [] };
}

/** Stands in for a form on a platform that has none. */
export const promptCard = (data: string): Card =>
  plainCard(
    words(strong(`${formOf(data)?.title}. `), formOf(data)?.label),
    words(faint('Reply to this message.')),
  );

export interface OpenQuestion {
  agent: string;
  task: TaskRef;
  message: Message;
}

export function questionCard(
  { agent, task, message }: OpenQuestion,
  answer: Message | null,
  layout: Layout,
): Card {
  const parts: Part[] = [
    ...paragraph(words(strong(`💬 ${agent} has a question (it keeps working)`)), taskLine(task)),
    { type: 'quote', text: visible(message.text) },
  ];
  if (answer) {
    parts.push(...paragraph(words(strong('✅ Answered'), ` ${who({ by: answer.from, via: answer.via })}`)));
    parts.push({ type: 'quote', text: visible(answer.text), most: 500 });
  }
  return fitted(
    parts,
    (blocks) => ({
      summary: brief(`${agent} asks: ${message.text}`, SUMMARY_UNITS),
      tone: answer ? 'good' : 'neutral',
      blocks,
      buttons:
        answer || !layout.buttonRows
          ? []
          : [[{ label: 'Reply', data: dataOf('reply', task.id, message.id), style: 'primary' }]],
    }),
    (card) => layout.fits(card),
  );
}

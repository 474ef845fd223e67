// What a search finds in each event: what runners and people wrote, and none of Holdpoint's own words.
import {
  type Ask,
  type EventData,
  type EventType,
  type Fact,
  isJsonObject,
  readOwnJson,
} from '@holdpoint/contracts';

/** Such a key or call id holds nothing that anyone remembers, and its pieces would match by chance. */
const RANDOM = /[0-9a-f]{8}-[0-9a-f]{4}-|[0-9a-z]{20}/i;

/** The strings and numbers in a value. */
function valuesIn(value: unknown, withKeys = false): string[] {
  if (isJsonObject(value)) return valuesIn(withKeys ? Object.entries(value) : Object.values(value), withKeys);
  if (Array.isArray(value)) return value.flatMap((each) => valuesIn(each, withKeys));
  return value === null || value === undefined ? [] : [(value as string | number).toString()];
}

/** For an object whose keys are a user's too. */
const whole = (value: unknown) => valuesIn(value, true);

function ofAsk(ask: Ask): unknown {
  switch (ask.kind) {
    case 'tool': {
      const files = ask.attachments?.map(({ path, content }) => [path, content]);
      return [ask.server, ask.name, whole(ask.args), ask.context, files];
    }
    case 'question':
      return ask.questions.map(({ text, options }) => [text, options]);
    case 'visual':
      return [ask.captures.map(({ label }) => label), ask.judge?.reasons];
    case 'model_change':
      return [ask.from, ask.to, ask.reason];
    case 'plan':
      return ask.text;
    case 'workflow':
      return [ask.workflow, ask.step, whole(ask.data)];
  }
}

const TEXTS: { [T in EventType]?: (data: EventData<T>) => unknown } = {
  'holdpoint.gate.requested.v1': ({ ask, intent, labels, delegation, safetyHold, task, callId }) => [
    ...[ofAsk(ask), intent, whole(labels), delegation, safetyHold?.reason, task.title],
    [task.key, callId].filter((id) => !RANDOM.test(id)),
  ],
  'holdpoint.gate.reviewed.v1': ({ review }) => review.reason,
  'holdpoint.gate.voted.v1': ({ vote }) => [vote.note, vote.onBehalfOf],
  'holdpoint.gate.reassigned.v1': ({ reason }) => reason,
  'holdpoint.gate.decided.v1': ({ decision: { by, note, answers, suggest, onBehalfOf } }) =>
    by.type === 'policy' || by.type === 'grant' ? null : [note, answers, whole(suggest), onBehalfOf],
  'holdpoint.gate.withdrawn.v1': ({ withdrawal }) => withdrawal.note,
  'holdpoint.gate.offer-withdrawn.v1': ({ withdrawal }) => withdrawal.note,
  'holdpoint.gate.completed.v1': ({ outcome }) => outcome.summary,
  'holdpoint.task.started.v1': ({ task, owner, config }) => [task.title, task.key, owner, whole(config)],
  'holdpoint.task.stopped.v1': ({ note }) => note,
  'holdpoint.task.restarted.v1': ({ note, restart }) => [note, restart?.prompt, whole(restart?.config)],
  'holdpoint.task.handed-over.v1': ({ note, restart }) => [note, restart.prompt, whole(restart.config)],
  'holdpoint.task.ended.v1': ({ note }) => note,
  'holdpoint.task.messaged.v1': ({ message }) => message.text,
};

export const TYPES_WITH_TEXT = Object.keys(TEXTS);

export interface Said {
  text: string;
  /** The user's, which every gate of a turn repeats. */
  prompt?: string | null;
}

export function saidIn(body: string): Said {
  try {
    const { type, data } = readOwnJson<Fact>(body);
    const pick = TEXTS[type] as ((of: typeof data) => unknown) | undefined;
    const text = valuesIn(pick?.(data)).join('\n');
    return { text, prompt: type === 'holdpoint.gate.requested.v1' ? data.userRequest : null };
  } catch {
    // A damaged row, which audit-service reports, must not stop every search.
    return { text: '' };
  }
}

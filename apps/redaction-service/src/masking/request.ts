// Our own envelope is masked field by field: its names, such as `task.key`, say nothing about secrets.
import { type Ask, type GateRequest, type Labels, LIMITS } from '@holdpoint/contracts';
import { hintOfName } from './judge/names';
import type { Masker } from './masker';
import { distinctly, maskArguments, maskJson } from './structure';

/** Copies an object with some fields changed. A field that was left out stays out. */
function change<T extends object>(
  object: T,
  changes: { [K in keyof T]?: (value: NonNullable<T[K]>) => T[K] },
): T {
  const copy = { ...object };
  for (const key of Object.keys(changes) as (keyof T)[]) {
    const [value, changed] = [object[key], changes[key]];
    if (value != null && changed) copy[key] = changed(value);
  }
  return copy;
}

/** Room for the number that keeps two masked names apart. */
const NUMBER_LENGTH = 4;
const LABEL_NAME_LENGTH = 128;

function fieldsOf(masker: Masker) {
  const text = (maxLength?: number) => (value: string) => masker.text(value, { maxLength });
  const id = (value: string) => masker.identifier(value, LIMITS.keyLength);
  return { id, text, title: text(LIMITS.titleLength), note: text(LIMITS.noteLength) };
}

function maskAsk(masker: Masker, ask: Ask): Ask {
  const { id, text, title, note } = fieldsOf(masker);
  switch (ask.kind) {
    case 'tool':
      return change(ask, {
        name: id,
        server: id,
        args: (args) => maskArguments(masker, args),
        context: (context) => maskArguments(masker, context),
      });
    case 'question': {
      const ids = distinctly(
        ask.questions.map((question) => question.id),
        id,
        (name, count) => `${name.slice(0, LIMITS.keyLength - NUMBER_LENGTH)} ${count}`,
      );
      const questions = ask.questions.map((question, index) =>
        change(question, {
          id: (raw) => ids[index] ?? id(raw),
          text: note,
          options: (options) =>
            options.map((option) => change(option, { label: title, description: text() })),
        }),
      );
      return { ...ask, questions };
    }
    case 'visual':
      return change(ask, {
        captures: (captures) =>
          captures.map((capture) => change(capture, { label: title, before: id, after: id })),
        judge: (judge) => ({ ...judge, reasons: judge.reasons.map(text()) }),
      });
    case 'model_change':
      return change(ask, { from: id, to: id, reason: text() });
    case 'plan':
      return change(ask, { text: text() });
    case 'workflow':
      return change(ask, { workflow: id, step: id, data: (data) => maskJson(masker, data) ?? undefined });
  }
}

function maskLabels(masker: Masker, labels: Labels): Labels {
  // A label's name has no room for brackets or stars in its alphabet.
  const names = distinctly(
    Object.keys(labels),
    (name) => masker.identifier(name, LABEL_NAME_LENGTH).replace(/[[\]]/g, '').replace(/[:*]/g, '.'),
    (name, count) => `${name.slice(0, LABEL_NAME_LENGTH - NUMBER_LENGTH)}.${count}`,
  );
  return Object.fromEntries(
    Object.entries(labels).map(([name, value], index) => {
      const hint = hintOfName(name);
      // Runners label with ids such as `thread_key`, and policies match on them.
      const secret = hint && hint.confidence !== 'possible' ? { hint } : undefined;
      return [names[index] ?? '', masker.text(value, { secret, maxLength: LIMITS.labelLength })];
    }),
  );
}

export function maskRequest(masker: Masker, request: GateRequest): GateRequest {
  const { id, text, title, note } = fieldsOf(masker);
  return change(request, {
    task: (task) => change(task, { key: id, title, owner: id }),
    callId: id,
    ask: (ask) => maskAsk(masker, ask),
    turn: id,
    intent: note,
    labels: (labels) => maskLabels(masker, labels),
    userRequest: text(LIMITS.userRequestLength),
    delegation: (delegation) => change(delegation, { fromAgent: id, fromTask: id, team: id }),
    safetyHold: (hold) => change(hold, { reason: note }),
  });
}

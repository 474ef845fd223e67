// Our own envelope is masked field by field: its names, such as `task.key`, say nothing about secrets.
import {
  type Ask,
  type GateRequest,
  hasMask,
  HIDDEN_DIGEST,
  type Labels,
  LIMITS,
  type TaskConfig,
} from '@holdpoint/contracts';
import { COPY, maskFields } from './fields';
import { hintOfName } from './judge/names';
import type { Masker } from './masker';
import { MASKED_NAME } from './spans';
import { distinctly, maskArguments, maskJson } from './structure';

/** Room for the number that keeps two masked names apart. */
const NUMBER_LENGTH = 4;
const LABEL_NAME_LENGTH = 128;

function rulesOf(masker: Masker) {
  const text = (maxLength?: number) => (value: string) => masker.text(value, { maxLength });
  const id = (value: string) => masker.identifier(value, LIMITS.keyLength);
  return { id, text, title: text(LIMITS.titleLength), note: text(LIMITS.noteLength) };
}

function maskAsk(masker: Masker, ask: Ask): Ask {
  const { id, text, title, note } = rulesOf(masker);
  switch (ask.kind) {
    case 'tool':
      return maskFields(ask, {
        kind: COPY,
        name: id,
        server: id,
        args: (args) => maskArguments(masker, args),
        context: (context) => maskArguments(masker, context),
        attachments: (attachments) =>
          attachments.map((attachment) =>
            maskFields(attachment, {
              path: text(LIMITS.pathLength),
              digest: () => HIDDEN_DIGEST,
              // Any of them may be run by a shell, so no mask may cover a command.
              content: (content) =>
                masker.text(content, { isShell: true, maxLength: LIMITS.attachmentLength }),
              omitted: COPY,
            }),
          ),
      });
    case 'question': {
      const ids = distinctly(
        ask.questions.map((question) => question.id),
        id,
        (name, count) => `${name.slice(0, LIMITS.keyLength - NUMBER_LENGTH)} ${count}`,
      );
      return maskFields(ask, {
        kind: COPY,
        questions: (questions) =>
          questions.map((question, index) =>
            maskFields(question, {
              id: (raw) => ids[index] ?? id(raw),
              text: note,
              options: (options) =>
                options.map((option) => maskFields(option, { label: title, description: text() })),
              multiple: COPY,
            }),
          ),
      });
    }
    case 'visual':
      return maskFields(ask, {
        kind: COPY,
        captures: (captures) =>
          captures.map((capture) => maskFields(capture, { label: title, before: id, after: id })),
        judge: (judge) => maskFields(judge, { verdict: COPY, reasons: (reasons) => reasons.map(text()) }),
      });
    case 'model_change':
      return maskFields(ask, { kind: COPY, from: id, to: id, reason: text() });
    case 'plan':
      return maskFields(ask, { kind: COPY, text: text() });
    case 'workflow':
      return maskFields(ask, {
        kind: COPY,
        workflow: id,
        step: id,
        data: (data) => maskJson(masker, data) ?? undefined,
      });
  }
}

function maskLabels(masker: Masker, labels: Labels, maxLength: number = LIMITS.labelLength): Labels {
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
      return [names[index] ?? '', masker.text(value, { secret, maxLength })];
    }),
  );
}

/** An entry in which anything was masked has a named mask in its value, by which a restart knows to withhold it. */
function maskConfig(masker: Masker, config: TaskConfig): TaskConfig {
  return Object.fromEntries(
    Object.entries(maskLabels(masker, config, Infinity)).map(([name, value]) => [
      name,
      Object.hasOwn(config, name) || hasMask(value) ? value : MASKED_NAME,
    ]),
  );
}

export function maskRequest(masker: Masker, request: GateRequest): GateRequest {
  const { id, text, title, note } = rulesOf(masker);
  return maskFields(request, {
    task: (task) =>
      maskFields(task, {
        key: id,
        title,
        owner: id,
        unattended: COPY,
        config: (config) => maskConfig(masker, config),
      }),
    callId: id,
    ask: (ask) => maskAsk(masker, ask),
    turn: id,
    intent: note,
    timeout: (timeout) => maskFields(timeout, { mode: COPY, seconds: COPY }),
    onBusy: COPY,
    leaseSeconds: COPY,
    labels: (labels) => maskLabels(masker, labels),
    userRequest: text(LIMITS.userRequestLength),
    boundaries: COPY,
    impacts: COPY,
    delegation: (delegation) => maskFields(delegation, { fromAgent: id, fromTask: id, team: id }),
    safetyHold: (hold) => maskFields(hold, { reason: note, enforcement: COPY }),
    offerGrant: COPY,
    // It is compared with an earlier gate, and never kept.
    revises: () => undefined,
    terminal: COPY,
    ownCheck: COPY,
  });
}

import type { CallOptions, DecisionRequest, EventOptions, Gate, LoggedEvent } from '@holdpoint/client';
import { askSummary, CommandError, type Line, shortId, textOf } from '@holdpoint/console';
import { WebClient } from '../api/client';
import { isLive, listen } from '../api/feed';
import { shownHash } from '../gate/decider';

/** `approvals` cuts a summary after this many columns. */
const LISTED_COLUMNS = 100;
/** The fields of an ask that its line prints. Any other, even one added later, needs `show`. */
const LISTED_FIELDS = ['kind', 'server', 'name', 'args', 'from', 'to', 'text', 'workflow', 'step'];

const hasOnly = (part: object, fields: string[]): boolean =>
  Object.entries(part).every(
    ([field, value]) => fields.includes(field) || (Array.isArray(value) && value.length === 0),
  );

function isWholeInList({ ask, risk, safetyHold, delegation, impacts }: Gate): boolean {
  const isListed =
    hasOnly(ask, [...LISTED_FIELDS, 'context', 'questions']) &&
    (ask.kind !== 'tool' || Object.keys(ask.context ?? {}).every((key) => key === 'cwd')) &&
    (ask.kind !== 'question' || ask.questions.every((question) => hasOnly(question, ['id', 'text'])));
  const isCut = /\(\+\d+ (cut|more)\)$/.test(textOf(askSummary(ask, LISTED_COLUMNS)));
  // A list has neither the folder that a dangerous call runs in nor the words of any warning.
  const hasWarning = risk.level === 'danger' || safetyHold || delegation || impacts.length > 0;
  return isListed && !isCut && !hasWarning;
}

/** What libs/console runs on here: it shares the tab's feed, and approves nothing from a partial view. */
export class TerminalClient extends WebClient {
  private readonly shown = new Set<string>();

  /** A gate that is printed whole is headed with its whole id. */
  noteSeen(lines: Line[]): void {
    for (const [word, id] of lines) {
      if (word?.text === 'Gate ' && word.style === 'strong' && id?.style === 'id') this.shown.add(id.text);
    }
  }

  override async decideGate(id: string, body: DecisionRequest, options?: CallOptions): Promise<Gate> {
    const gate = await this.getGate(id);
    const isShown = this.shown.has(id);
    if (body.verdict === 'approve' && gate.status === 'pending' && !isShown && !isWholeInList(gate)) {
      throw new CommandError(
        'usage',
        `You have not been shown all of this gate, so nothing was approved. Read it to its end first: show ${shortId(id)}`,
      );
    }
    return super.decideGate(id, { ...body, shownHash: isShown ? await shownHash(gate) : undefined }, options);
  }

  override async *events({ taskId, signal, onConnect }: EventOptions = {}): AsyncGenerator<LoggedEvent> {
    const queue: LoggedEvent[] = [];
    let wake = () => {};
    const stop = listen({
      connected: () => onConnect?.(''),
      event(event) {
        if (!taskId || ('task' in event.data && event.data.task.id === taskId)) queue.push(event);
        wake();
      },
    });
    signal?.addEventListener('abort', () => wake());
    if (isLive()) onConnect?.('');
    try {
      while (!signal?.aborted) {
        const event = queue.shift();
        if (event) yield event;
        else await new Promise<void>((resolve) => (wake = resolve));
      }
    } finally {
      stop();
    }
  }
}

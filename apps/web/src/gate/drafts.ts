// What has been typed for each gate and not sent. It outlives the form, which goes whenever the page changes shape.
import type { Gate } from '@holdpoint/client';
import type { Answers } from '@holdpoint/contracts';
import { personId } from '../api/session';
import { Store, useStore } from '../api/store';
import type { Edits } from './edits';

export interface Reply {
  /** The places of the options. */
  picks: number[];
  text: string;
}

export interface Draft {
  note: string;
  /** By the question's place. */
  replies: Record<number, Reply | undefined>;
  /** While a tool call's values are being edited. */
  edits?: Edits;
}

const BLANK: Draft = { note: '', replies: {} };
const drafts = new Store<ReadonlyMap<string, Draft>>(new Map());
personId.subscribe(() => drafts.set(new Map()));

export const useDraft = (gateId: string): Draft => useStore(drafts).get(gateId) ?? BLANK;

export function editDraft(gateId: string, change: Partial<Draft>): void {
  const all = drafts.get();
  drafts.set(new Map(all).set(gateId, { ...(all.get(gateId) ?? BLANK), ...change }));
}

export const dropDraft = (gateId: string): void =>
  drafts.set(new Map([...drafts.get()].filter(([id]) => id !== gateId)));

export const questionsOf = ({ ask }: Gate) => (ask.kind === 'question' ? ask.questions : []);

export function answersIn({ replies }: Draft, gate: Gate): Answers | undefined {
  const answered = questionsOf(gate).flatMap(({ id, options }, nth) => {
    const { picks = [], text = '' } = replies[nth] ?? {};
    const picked = options?.filter((_, index) => picks.includes(index)).map(({ label }) => label) ?? [];
    const all = [...picked, text.trim()].filter(Boolean);
    return all.length > 0 ? [[id, all] as const] : [];
  });
  return answered.length > 0 ? Object.fromEntries(answered) : undefined;
}

/** All that was typed, as one text. A rejection has no answers, so this is its note. */
export function typedIn({ note, replies }: Draft, gate: Gate): string {
  const typed = questionsOf(gate).map(({ id }, nth, all) => {
    const text = replies[nth]?.text.trim();
    return text && all.length > 1 ? `${id}: ${text}` : text;
  });
  return [...typed, note.trim()].filter(Boolean).join('\n');
}

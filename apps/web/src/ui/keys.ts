// Prose has every letter, Space, Tab and Enter. So those only move about, and what has consequences takes Ctrl+Enter.
import { useEffect, useEffectEvent } from 'react';
import { Store } from '../api/store';

const FIELD = 'textarea, select, input:not([type=radio], [type=checkbox], [type=range])';
const CHORD_MS = 1500;
const PAUSE_MS = 2000;

export const COMMIT_KEYS = /Mac|iPhone|iPad/.test(navigator.userAgent) ? '⌘+Enter' : 'Ctrl+Enter';

export const isCommitKey = (event: Pick<KeyboardEvent, 'key' | 'ctrlKey' | 'metaKey' | 'repeat'>): boolean =>
  event.key === 'Enter' && (event.ctrlKey || event.metaKey) && !event.repeat;

/** Where the person's text is going. Shortcuts are off until they pause, click or press Escape. */
export const typing = new Store<'in a field' | 'nowhere' | null>(null);
let pause: ReturnType<typeof setTimeout> | undefined;

function noteTyping(where: 'in a field' | 'nowhere'): void {
  typing.set(where);
  clearTimeout(pause);
  pause = setTimeout(() => typing.set(null), PAUSE_MS);
}

type Shortcuts = Record<string, (() => void) | undefined>;
const shortcuts = new Set<() => Shortcuts>();
let last = { key: '', atMs: -Infinity };

function onKey(event: KeyboardEvent): void {
  const { key, timeStamp } = event;
  const target = event.target instanceof HTMLElement ? event.target : document.body;
  const isInDialog = document.querySelector('dialog[open]') !== null;
  const isInField = target.matches(FIELD);
  if (key === 'Escape' || isCommitKey(event)) {
    typing.set(null);
    last = { key: '', atMs: -Infinity };
    if (key === 'Escape' && !isInDialog && (isInField || target.matches('.commit'))) target.blur();
    return;
  }
  if (key.length > 1 || event.ctrlKey || event.metaKey || event.altKey || isInDialog) return;
  if (isInField) return noteTyping('in a field');

  const before = timeStamp - last.atMs < CHORD_MS ? last.key : '';
  const sequence = before === 'g' ? `g ${key}` : key;
  // By itself a space scrolls, or ticks a box.
  if (key === ' ' && !before && !typing.get()) return;
  last = { key: sequence, atMs: timeStamp };
  if (!typing.get()) {
    if (sequence === 'g') return;
    const action = [...shortcuts].map((current) => current()[sequence]).find(Boolean);
    if (action) {
      event.preventDefault();
      return action();
    }
  }
  noteTyping('nowhere');
  // The sentence may have begun with `a`, and may be ended with Ctrl+Enter, as a chat message is.
  if (target.matches('.commit')) target.blur();
}
addEventListener('keydown', onKey);
addEventListener('pointerdown', () => typing.set(null));

/** Keys such as `j` or `g i`. None fires in a text field, in a run of text, behind a dialog, or with a modifier. */
export function useKeys(actions: Shortcuts): void {
  const latest = useEffectEvent(() => actions);
  useEffect(() => {
    const current = () => latest();
    shortcuts.add(current);
    return () => void shortcuts.delete(current);
  }, []);
}

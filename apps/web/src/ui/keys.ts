import { useEffect, useEffectEvent } from 'react';

const TYPING = 'textarea, select, input:not([type=radio], [type=checkbox], [type=range])';
const CHORD_MS = 1500;

/** When `g` was pressed, and the key press that followed it. */
let chord: { atMs: number; second?: KeyboardEvent } | null = null;
addEventListener(
  'keydown',
  (event) => {
    if (chord && !chord.second && event.timeStamp - chord.atMs < CHORD_MS) chord.second = event;
    else chord = event.key === 'g' ? { atMs: event.timeStamp } : null;
  },
  { capture: true },
);

/** Keys such as `j` or `g i`. None fires in a text field, behind a dialog, or with a modifier. */
export function useKeys(actions: Record<string, (() => void) | undefined>): void {
  const onKey = useEffectEvent((event: KeyboardEvent) => {
    if (event.ctrlKey || event.metaKey || event.altKey || document.querySelector('dialog[open]')) return;
    if (event.target instanceof HTMLElement && event.target.matches(TYPING)) {
      if (event.key === 'Escape') event.target.blur();
      return;
    }
    const action = actions[chord?.second === event ? `g ${event.key}` : event.key];
    if (!action) return;
    event.preventDefault();
    action();
  });
  useEffect(() => {
    const listener = (event: KeyboardEvent) => onKey(event);
    addEventListener('keydown', listener);
    return () => removeEventListener('keydown', listener);
  }, []);
}

import type { ComponentProps, KeyboardEvent, MouseEvent } from 'react';
import { COMMIT_KEYS, isCommitKey } from './keys';

/** The second click of two was aimed at whatever was there for the first. */
export const onFirstClick = (act: () => void) => (event: MouseEvent) => {
  if (event.detail < 2) act();
};

type Props = Omit<ComponentProps<'button'>, 'onClick' | 'type'> & { onCommit: () => void };

/** A button with consequences. A click or Ctrl+Enter presses it, and never Space or Enter, which prose has. */
export function Commit({ onCommit, className = '', children, ...rest }: Props) {
  const onKey = (event: KeyboardEvent) => {
    if (event.key !== 'Enter' && event.key !== ' ') return;
    event.preventDefault();
    if (event.type === 'keydown' && isCommitKey(event)) onCommit();
  };
  return (
    <button
      {...rest}
      type="button"
      className={`commit ${className}`}
      aria-keyshortcuts="Control+Enter Meta+Enter"
      onClick={onFirstClick(onCommit)}
      onKeyDown={onKey}
      onKeyUp={onKey}
    >
      {children}
      <span className="commit-keys" data-keys={COMMIT_KEYS} aria-hidden />
    </button>
  );
}

/** For the fields whose usual button this is: Ctrl+Enter presses it, and Enter goes to it, where it says so. */
export function enterLeadsTo(button: HTMLButtonElement | null | undefined, event: KeyboardEvent): void {
  if (event.key !== 'Enter' || event.defaultPrevented || event.nativeEvent.isComposing) return;
  if (isCommitKey(event)) {
    event.preventDefault();
    button?.click();
  } else if (event.target instanceof HTMLInputElement) {
    event.preventDefault();
    button?.focus();
  }
}

import type { ReactNode } from 'react';
import { useRole } from '../api/session';
import { Action, type Entries } from '../ui/dialog';
import { Callout, Copyable } from '../ui/parts';

export function AdminOnly({ children }: { children: ReactNode }) {
  return useRole('admin') && children;
}

export const shownOnce = ({ token }: { token: string }): ReactNode => (
  <>
    <Callout tone="warning" icon="warning">
      Copy this token now. It is shown only this once.
    </Callout>
    <Copyable text={token} label="the token" />
  </>
);

export function Remove(props: {
  label?: string;
  what: string;
  effect: string;
  send: () => Promise<unknown>;
}) {
  const { label = 'Remove', what, effect, send } = props;
  return (
    <Action label={label} title={`${label} ${what}?`} look="quiet danger" send={send}>
      <p>{effect}</p>
    </Action>
  );
}

export const LABELS_HINT = 'NAME=VALUE, one on each line.';

export function labelsIn(entries: Entries): Record<string, string> {
  const rows = entries.text('labels').split('\n');
  return Object.fromEntries(
    rows
      .filter((row) => row.trim())
      .map((row) => {
        const [, name, value] = /^([^=]+)=(.*)$/.exec(row.trim()) ?? [];
        if (name === undefined || value === undefined)
          throw new Error(`Give each label as NAME=VALUE, unlike "${row}".`);
        return [name.trim(), value.trim()];
      }),
  );
}

import type { PlannedChange } from '@holdpoint/contracts';
import type { ReactNode } from 'react';
import { useRole } from '../api/session';
import { Action } from '../ui/dialog';
import type { Entries } from '../ui/form';
import { Callout, Copyable } from '../ui/parts';
import { Affected, assertAffectedShown } from './consequences';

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

export function Edit({
  what,
  ...rest
}: {
  what: string;
  send: (entries: Entries) => Promise<unknown>;
  children: ReactNode;
}) {
  return <Action label="Edit" title={`Edit ${what}`} look="quiet" {...rest} />;
}

export function Remove(props: {
  label?: string;
  what: string;
  effect: string;
  /** The person or group, so that what depends on them is listed first. */
  plan?: PlannedChange;
  send: () => Promise<unknown>;
}) {
  const { label = 'Remove', what, effect, plan } = props;
  const send = async (entries: Entries) => {
    if (plan) await assertAffectedShown(entries, plan);
    return props.send();
  };
  return (
    <Action label={label} title={`${label} ${what}?`} look="quiet danger" send={send}>
      <p>{effect}</p>
      {plan && <Affected by={plan} />}
    </Action>
  );
}

export const NAME_IS_SPENT = 'The name can never be used again, because the log keeps it.';

/** Carries what a form's fields have worked out to where the form is sent. */
export const Carried = ({ value }: { value: object }) => (
  <input type="hidden" name="carried" value={JSON.stringify(value)} />
);
export const carriedIn = <T,>(entries: Entries) => JSON.parse(entries.text('carried')) as T;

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

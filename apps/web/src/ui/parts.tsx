// The small pieces that every page is made of.
import { UnreachableError } from '@holdpoint/client';
import { type ReactNode, useEffect, useState } from 'react';
import type { Pages } from '../api/queries';
import { Store } from '../api/store';
import { Icon, type IconName } from './icon';
import { Prose } from './text';

export type Tone = 'good' | 'bad' | 'warning' | 'plain';

export const pageTitle = new Store('');
export const useTitle = (title: string): void => useEffect(() => pageTitle.set(title), [title]);

export function Chip({ tone = 'plain', children }: { tone?: Tone; children: ReactNode }) {
  return <span className={`chip tone-${tone}`}>{children}</span>;
}

export function Callout({ tone, icon, children }: { tone: Tone; icon?: IconName; children: ReactNode }) {
  return (
    <div className={`callout tone-${tone}`}>
      {icon && <Icon name={icon} />}
      <div className="stack tight">{children}</div>
    </div>
  );
}

export function Failure({ error }: { error: Error | null }) {
  if (!error) return null;
  const message =
    error instanceof UnreachableError
      ? 'Holdpoint did not answer. If you were changing something, check whether it went through.'
      : error.message;
  return (
    <div role="alert">
      <Callout tone="bad" icon="warning">
        <Prose of={message} />
      </Callout>
    </div>
  );
}

/** Stands in for what a query has not brought. */
export function Awaited({ error }: { error: Error | null }) {
  return error ? (
    <Failure error={error} />
  ) : (
    <p className="loading" role="status">
      Loading…
    </p>
  );
}

export function Empty({ icon, title, children }: { icon: IconName; title: string; children: ReactNode }) {
  return (
    <div className="empty">
      <Icon name={icon} />
      <h2>{title}</h2>
      {children}
    </div>
  );
}

export function PageHead({ title, about, children }: { title: string; about: string; children?: ReactNode }) {
  useTitle(title);
  return (
    <header className="page-head">
      <div>
        <h1>{title}</h1>
        <p className="faint">{about}</p>
      </div>
      {children}
    </header>
  );
}

export function Section({ title, children }: { title: string; children: ReactNode }) {
  return (
    <section className="stack tight">
      <h2 className="label">{title}</h2>
      {children}
    </section>
  );
}

/** A term and its value in a `dl`, left out when there is no value. */
export function Fact({ name, children }: { name: string; children: ReactNode }) {
  return children ? (
    <div>
      <dt>{name}</dt>
      <dd>{children}</dd>
    </div>
  ) : null;
}

export function Copyable({ text, label }: { text: string; label: string }) {
  const [isCopied, setCopied] = useState(false);
  return (
    <div className="copyable">
      <code>{text}</code>
      {isSecureContext && (
        <button
          type="button"
          className="quiet square"
          aria-label={isCopied ? 'Copied' : `Copy ${label}`}
          onClick={() => void navigator.clipboard.writeText(text).then(() => setCopied(true))}
          onBlur={() => setCopied(false)}
        >
          <Icon name={isCopied ? 'check' : 'copy'} />
        </button>
      )}
    </div>
  );
}

export function More<T>({ of, children = 'Show more' }: { of: Pages<T>; children?: string }) {
  if (!of.hasNextPage) return null;
  return (
    <button className="more" disabled={of.isFetchingNextPage} onClick={() => void of.fetchNextPage()}>
      {children}
    </button>
  );
}

export function MaskedNotice({ what }: { what: 'note' | 'message' }) {
  return (
    <small role="status">
      Something in your {what} looked like a secret. The agent gets the masked text.
    </small>
  );
}

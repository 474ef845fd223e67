import { outline } from '@holdpoint/console';
import type { Json } from '@holdpoint/contracts/json';
import type { ReactNode } from 'react';
import { Lines, Text } from '../ui/text';

interface Props {
  title: string;
  /** The runner's text, such as a path. */
  detail?: string;
  controls?: ReactNode;
  children?: ReactNode;
}

/** A frame round a part of an ask. All that is inside it came from the runner. */
export function Block({ title, detail, controls, children }: Props) {
  return (
    <div className="block">
      <div className="block-head">
        <Text as="strong" of={title} />
        {detail && <Text as="code" of={detail} />}
        {controls}
      </div>
      {children}
    </div>
  );
}

export function Outline({ of }: { of: Json }) {
  return (
    <pre>
      <Lines of={outline(of).map((row) => row.slice(1))} />
    </pre>
  );
}

export function Toggle<T extends string>(props: { label: string; of: T[]; value: T; set: (to: T) => void }) {
  return (
    <span className="toggle" role="group" aria-label={props.label}>
      {props.of.map((choice) => (
        <button
          key={choice}
          type="button"
          aria-pressed={choice === props.value}
          onClick={() => props.set(choice)}
        >
          {choice}
        </button>
      ))}
    </span>
  );
}

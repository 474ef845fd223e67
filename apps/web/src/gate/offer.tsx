import type { DecisionRequest, Gate } from '@holdpoint/client';
import {
  changeLines,
  type Line,
  offeredChanges,
  offerStanding,
  revisionWords,
  textOf,
} from '@holdpoint/console';
import type { AskOf } from '@holdpoint/contracts';
import { useCallback, useMemo, useState } from 'react';
import { Link } from 'wouter';
import { gatePath } from '../api/client';
import { Commit } from '../ui/commit';
import { Callout } from '../ui/parts';
import { Lines, linesOf, Prose, Text } from '../ui/text';
import { useIsPast, useNow } from '../ui/time';
import { editDraft, useDraft } from './drafts';
import { argsOf, type EditedArgument, editedArguments, type Edits, mayOffer, suggestionIn } from './edits';
import { ToolCall } from './tool-call';

/** A tool call whose values turn into fields. The call itself never changes: what is typed becomes an offer. */
export function EditableCall({ gate, ask }: { gate: Gate; ask: AskOf<'tool'> }) {
  const { edits } = useDraft(gate.id);
  const canOffer = !useIsPast(gate.deadline) && mayOffer(gate);
  const setEdits = useCallback((edits: Edits) => editDraft(gate.id, { edits }), [gate.id]);
  // Not on coming back to a draft, when the keys that move through the inbox would be typed into a value.
  const [takesFocus, setTakesFocus] = useState(false);
  const isIdle = canOffer && !edits;
  // The same element each time, so that typing a note does not draw the call again.
  const controls = useMemo(
    () =>
      isIdle && (
        <button
          type="button"
          className="edit-values"
          onClick={() => {
            setTakesFocus(true);
            setEdits({});
          }}
        >
          Edit values
        </button>
      ),
    [isIdle, setEdits],
  );
  const fields = canOffer && edits && (
    <div className="stack tight padded">
      {editedArguments(ask.args, edits).map((field, place) => (
        <ValueField
          key={place}
          {...field}
          autoFocus={takesFocus && place === 0}
          set={(text) => setEdits({ ...edits, [place]: text })}
        />
      ))}
    </div>
  );
  return <ToolCall ask={ask} findings={gate.risk.findings} controls={controls} fields={fields} />;
}

function ValueField(props: EditedArgument & { autoFocus: boolean; set: (text: string) => void }) {
  const { path, value, text, isLocked, changed, fault, autoFocus, set } = props;
  const name = path.join('.');
  const shared = {
    className: 'mono',
    value: text,
    autoFocus,
    'aria-label': name,
    'aria-invalid': Boolean(fault),
    onChange: ({ target }: { target: { value: string } }) => set(target.value),
  };
  // A field does not spell out what is invisible.
  const hidesText = !isLocked && linesOf(text).map(textOf).join('\n') !== text;
  const literally = { spellCheck: false, autoCapitalize: 'off', autoCorrect: 'off', autoComplete: 'off' };
  return (
    <label className={`field value${changed ? ' changed' : ''}`}>
      <Text as="code" of={name} />
      {isLocked ? (
        <span className="mono">
          <Prose of={text} />
        </span>
      ) : typeof value === 'boolean' ? (
        <select {...shared}>
          <option>true</option>
          <option>false</option>
        </select>
      ) : typeof value === 'number' ? (
        <input {...shared} {...literally} />
      ) : (
        <textarea {...shared} {...literally} rows={text.split('\n').length} />
      )}
      {hidesText && (
        <small className="mono">
          <Prose of={text} />
        </small>
      )}
      {isLocked && <small>It holds a secret, so it stays as it is.</small>}
      {fault && (
        <small className="bad" role="alert">
          <Text of={fault} />
        </small>
      )}
    </label>
  );
}

export const Changes = ({ of }: { of: Line[] }) => (
  <pre className="changes">
    <Lines of={of} />
  </pre>
);

/** In place of the usual buttons. Approve would run the call as it was asked, and not as it now looks. */
export function OfferChoices(props: {
  gate: Gate;
  isBusy: boolean;
  send: (request: DecisionRequest) => void;
}) {
  const { gate, isBusy, send } = props;
  const suggest = suggestionIn(argsOf(gate), useDraft(gate.id).edits);
  return (
    <>
      <div className="row choices">
        <Commit
          className="approve"
          disabled={!suggest || isBusy}
          onCommit={() => send({ verdict: 'reject', suggest })}
        >
          Offer this instead
          <kbd aria-hidden>a</kbd>
        </Commit>
        <button type="button" onClick={() => editDraft(gate.id, { edits: undefined })}>
          Discard changes
        </button>
      </div>
      {suggest && <Changes of={changeLines(argsOf(gate), suggest)} />}
      <small>
        This rejects the call, and tells the agent your values.{' '}
        {gate.barred?.approve
          ? 'If it asks again with them, someone else must approve that.'
          : 'If it asks again with exactly those, that counts as your approval.'}
      </small>
    </>
  );
}

export function Offered({ gate }: { gate: Gate }) {
  const standing = offerStanding(gate, useNow());
  const id = gate.offer?.takenBy;
  if (!standing) return null;
  return (
    <Callout tone="plain" icon="tool">
      <strong>Offered instead</strong>
      <Changes of={offeredChanges(gate)} />
      <p>{id ? <Link href={gatePath({ id, task: gate.task })}>{standing}</Link> : standing}</p>
    </Callout>
  );
}

export function Revises({ gate }: { gate: Gate }) {
  const words = revisionWords(gate);
  const id = gate.revises?.gateId;
  if (!words) return null;
  return (
    <Callout tone={gate.status === 'pending' && gate.revises?.whyNot ? 'warning' : 'plain'} icon="tool">
      <p>
        {words} {id && <Link href={gatePath({ id, task: gate.task })}>See that gate</Link>}
      </p>
    </Callout>
  );
}

import type { PolicyVersion } from '@holdpoint/client';
import { line } from '@holdpoint/console';
import { PolicyTextError } from '@holdpoint/console/policy-text';
import { useQuery } from '@tanstack/react-query';
import { diffLines } from 'diff';
import { useEffect, useRef, useState } from 'react';
import { client } from '../api/client';
import { useRole } from '../api/session';
import { Block } from '../gate/block';
import { DiffRow } from '../gate/tool-call';
import { Action } from '../ui/dialog';
import { Callout, Failure } from '../ui/parts';
import { Text } from '../ui/text';
import { checkDraft, type Draft, withDraft } from './policy-draft';
import { spelledOut, textOfPolicy } from './policy-text';

const PAUSE_MS = 400;
const FEWEST_ROWS = 12;

export const SAVE_EFFECT =
  "That ends the agent's grants, and withdraws each open gate whose ruling it changes.";

interface Props {
  policy: PolicyVersion;
  draft: Draft | null;
  setDraft: (draft: Draft | null) => void;
}

function useSettled(text: string): string {
  const [settled, setSettled] = useState(text);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(text), PAUSE_MS);
    return () => clearTimeout(timer);
  }, [text]);
  return settled;
}

export function PolicyEditor({ policy, draft, setDraft }: Props) {
  const { agent, version } = policy;
  const maySave = useRole('admin');
  const saved = textOfPolicy(policy);
  const text = draft?.text ?? saved;
  const isChanged = text !== saved;
  const checked = useSettled(text);
  const check = useQuery({
    queryKey: ['policy check', agent, checked],
    queryFn: ({ signal }) => checkDraft(agent, checked, signal),
    enabled: checked !== saved,
    gcTime: 0,
  });
  const faults = isChanged && check.error instanceof PolicyTextError ? check.error.faults : [];
  const isValid = isChanged && checked === text && check.isSuccess;

  const input = useRef<HTMLTextAreaElement>(null);
  const gutter = useRef<HTMLDivElement>(null);
  const goTo = (number: number, offset: number) => {
    input.current?.setSelectionRange(offset, offset);
    input.current?.focus();
    gutter.current?.children[number - 1]?.scrollIntoView({ block: 'nearest' });
  };
  const rows = text.split('\n');
  const save = () =>
    withDraft(text, (whole) => client.savePolicy(agent, { ...whole, source: text })).then(() =>
      setDraft(null),
    );

  return (
    <div className="stack tight">
      <Block title={isChanged ? 'Draft' : `Version ${version}`} detail="YAML">
        <div className="editor mono">
          <div className="gutter" ref={gutter} aria-hidden>
            {rows.map((_, index) => (
              <div
                key={index}
                className={faults.some((fault) => fault.line === index + 1) ? 'fault' : undefined}
              >
                {index + 1}
              </div>
            ))}
          </div>
          <textarea
            ref={input}
            aria-label="The policy, as YAML"
            aria-invalid={faults.length > 0}
            spellCheck={false}
            autoCapitalize="off"
            cols={rows.reduce((widest, row) => Math.max(widest, row.length), 20) + 2}
            style={{ height: `${Math.max(FEWEST_ROWS, rows.length) + 1}lh` }}
            value={text}
            onChange={({ target: { value } }) =>
              setDraft(value === saved ? null : { text: value, base: draft?.base ?? version })
            }
          />
        </div>
      </Block>
      {faults.length > 0 ? (
        <div role="alert">
          <Callout tone="bad" icon="warning">
            {faults.map(({ line: number, offset, message }, index) => (
              <p key={index}>
                <button className="fault-link" onClick={() => goTo(number, offset)}>
                  Line {number}
                </button>
                <Text of={message} />
              </p>
            ))}
          </Callout>
        </div>
      ) : (
        isChanged && <Failure error={check.error} />
      )}
      {isChanged && draft && draft.base !== version && (
        <Callout tone="warning" icon="warning">
          Version {version} was saved while you were editing. Saving your draft replaces it.
        </Callout>
      )}
      <div className="row">
        {maySave && (
          <Action
            label="Save"
            title={`Save as version ${version + 1}?`}
            look="primary"
            isDisabled={!isValid}
            send={save}
          >
            <Changes from={saved} to={text} />
            <p>{SAVE_EFFECT}</p>
          </Action>
        )}
        {isChanged && <button onClick={() => setDraft(null)}>Discard</button>}
        <small role="status">
          {isValid
            ? 'The draft is valid. A part that it leaves out is as for a new agent.'
            : !maySave && 'You can try a draft here. Only an admin can save it.'}
        </small>
      </div>
    </div>
  );
}

export function Changes({ from, to }: { from: string; to: string }) {
  const rows = diffLines(spelledOut(from), spelledOut(to), { ignoreNewlineAtEof: true }).flatMap(
    ({ value, added, removed }) =>
      value
        .replace(/\n$/, '')
        .split('\n')
        .map((text) => ({ text, sign: added ? '+' : removed ? '-' : '' })),
  );
  return (
    <div className="block diff mono">
      <div>
        {rows.map(({ text, sign }, index) => (
          <DiffRow key={index} sign={sign} row={line(text)} />
        ))}
      </div>
    </div>
  );
}

import { ApiError, type DecisionRequest, type Gate } from '@holdpoint/client';
import { awaited, byWhom, scopeOf, wasVoteMasked } from '@holdpoint/console';
import { useMutation } from '@tanstack/react-query';
import { useRef, useState } from 'react';
import { client } from '../api/client';
import { queries } from '../api/queries';
import { useMe, useRole } from '../api/session';
import { Action, Entries, Field } from '../ui/dialog';
import { useKeys } from '../ui/keys';
import { Callout, Failure, MaskedNotice } from '../ui/parts';
import { Quote, Spans, Text } from '../ui/text';
import { DECISION_FORM, shownHash, whyNotMine } from './decider';
import { overtaken } from './ending';
import { answersIn } from './questions';

interface Choice {
  label: string;
  request: DecisionRequest;
}

const UNSEEN = {
  end: 'Scroll to the end of the ask before you approve it.',
  screenshots: 'You can approve once the screenshots have loaded.',
};

interface Props {
  gate: Gate;
  /** The part of the ask that has not been on the screen yet. */
  unseen: keyof typeof UNSEEN | null;
}

const REJECT = { verdict: 'reject' } as const;
const APPROVE = { verdict: 'approve' } as const;

/** The usual approval, then the rejection, then any approval that also gives something away. */
function choicesOf({ kind, safetyHold, grantOffer }: Gate): Choice[] {
  const pair = (approve: string, reject: string): Choice[] => [
    { label: approve, request: APPROVE },
    { label: reject, request: REJECT },
  ];
  if (kind === 'question') return pair('Send answer', 'Reject');
  if (safetyHold?.enforcement === 'soft') return pair('Allow', 'Deny and stop the task');
  if (kind === 'plan') {
    return [
      ...pair('Approve, ask before edits', 'Keep planning'),
      { label: 'Approve, auto-accept edits', request: { ...APPROVE, mode: 'accept_edits' } },
    ];
  }
  const grant = { label: 'Approve for this task', request: { ...APPROVE, grant: true } };
  return [...pair('Approve', 'Reject'), ...(grantOffer ? [grant] : [])];
}

/** It comes after the ask and does not float, so the end of the ask is passed on the way to it. */
export function Decide({ gate, unseen }: Props) {
  const me = useMe();
  const isAdmin = useRole('admin');
  const whyNot = whyNotMine(gate, me);
  return (
    <section className="card stack decide" aria-label="Decision">
      {whyNot ? (
        <div className="row apart">
          <Text of={whyNot} />
          {isAdmin && <Reassign gate={gate} />}
        </div>
      ) : (
        <DecisionForm gate={gate} unseen={unseen} />
      )}
      {/* Below the buttons, which a vote that arrives must not move. */}
      {gate.approval.votes.map((vote) => (
        <Callout key={vote.by.id} tone="good" icon="check">
          <Text of={`Approved ${byWhom(vote)}`} />
          <Quote of={vote.note} />
        </Callout>
      ))}
    </section>
  );
}

function DecisionForm({ gate, unseen }: Props) {
  const me = useMe();
  const form = useRef<HTMLFormElement>(null);
  const [sentNote, setSentNote] = useState<string>();
  const show = (current: Gate) => queries.setQueryData([gate.id, 'gate'], current);
  const decide = useMutation({
    async mutationFn(request: DecisionRequest) {
      const { ask } = gate;
      const entries = new Entries(form.current!);
      const note = entries.optional('note');
      const isAnswer = ask.kind === 'question' && request.verdict === 'approve';
      const answers = isAnswer ? answersIn(entries, ask.questions) : undefined;
      if (isAnswer && !answers && !note) throw new Error('Pick an option or type an answer first.');
      setSentNote(note);
      return client.decideGate(gate.id, { ...request, note, answers, shownHash: await shownHash(gate) });
    },
    onSuccess(current) {
      if (current.decision && current.decision.by.id !== me.id) overtaken.add(gate.id);
      show(current);
    },
    onError(error) {
      if (!(error instanceof ApiError) || !error.gate) return;
      overtaken.add(gate.id);
      show(error.gate);
    },
  });
  const focus = (selector: string) => () => form.current?.querySelector<HTMLElement>(selector)?.focus();
  useKeys({ a: focus('.approve'), r: focus('.danger'), n: focus('textarea') });

  const hasVoted = gate.approval.votes.some(({ by }) => by.id === me.id);
  const mayApprove = !hasVoted && !unseen && !decide.isPending;

  return (
    <form
      id={DECISION_FORM}
      ref={form}
      className="stack tight"
      onSubmit={(event) => {
        event.preventDefault();
        // Only Enter in the field of a lone question submits it.
        if (gate.kind === 'question' && mayApprove) decide.mutate(APPROVE);
      }}
    >
      <textarea
        name="note"
        rows={2}
        maxLength={10_000}
        aria-label="Note"
        placeholder={`A note for the agent (optional)${gate.kind === 'tool' ? '. To get a different call, reject and say what to do.' : ''}`}
      />
      <div className="row choices">
        {choicesOf(gate).map(({ label, request }) => {
          const isReject = request.verdict === 'reject';
          const isUsual = request === APPROVE;
          return (
            <button
              key={label}
              type="button"
              className={isReject ? 'danger' : isUsual ? 'approve' : 'further'}
              disabled={isReject ? decide.isPending : !mayApprove}
              onClick={() => decide.mutate(request)}
            >
              {label}
              {(isReject || isUsual) && <kbd aria-hidden>{isReject ? 'r' : 'a'}</kbd>}
            </button>
          );
        })}
      </div>
      {hasVoted && (
        <Text of={`Your vote is counted. It is not approved yet, and waits for ${awaited(gate)}.`} />
      )}
      {decide.data && wasVoteMasked(decide.data, me, sentNote) && <MaskedNotice what="note" />}
      {unseen && <small>{UNSEEN[unseen]}</small>}
      {gate.grantOffer && !hasVoted && gate.kind !== 'plan' && (
        <small>
          “For this task” also allows <Spans of={scopeOf(gate.grantOffer)} />, until the task ends.
        </small>
      )}
      <Failure error={decide.error} />
    </form>
  );
}

export function Reassign({ gate }: { gate: Gate }) {
  const send = (entries: Entries) =>
    client.reassignGate(gate.id, {
      approvers: entries.list('approvers'),
      quorum: Number(entries.text('quorum')),
      reason: entries.text('reason'),
    });
  return (
    <Action label="Reassign" title="Hand this gate to other approvers" send={send}>
      <Field label="Approvers" hint="People or groups, with commas between them.">
        <input name="approvers" required defaultValue={gate.approval.approvers?.join(', ')} />
      </Field>
      <Field label="Approvals needed">
        <input name="quorum" type="number" min={1} max={100} required defaultValue={gate.approval.quorum} />
      </Field>
      <Field label="Reason" hint="It is kept in the log.">
        <input name="reason" required />
      </Field>
    </Action>
  );
}

import type { DecisionRequest, Gate } from '@holdpoint/client';
import {
  awaited,
  everyTaskIn,
  lastingOffer,
  scopeOf,
  uncoveredOf,
  UNTIL_IT_LAPSES,
  wasVoteMasked,
} from '@holdpoint/console';
import { useRef, useState } from 'react';
import { useOnce } from '../api/queries';
import { useMe, useRole } from '../api/session';
import { Commit } from '../ui/commit';
import { ActionDialog } from '../ui/dialog';
import { useKeys } from '../ui/keys';
import { Callout, MaskedNotice } from '../ui/parts';
import { Spans, Text } from '../ui/text';
import { choiceButton, isBlocked } from './decider';
import { answersIn, editDraft, questionsOf, typedIn, useDraft } from './drafts';
import { Unsent, Votes } from './ending';
import { OfferChoices } from './offer';
import { Reassign } from './reassign';
import { sendDecision } from './send-decision';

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
function choicesOf(gate: Gate): Choice[] {
  const { kind, safetyHold, grantOffer } = gate;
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
  const always: Choice = { label: 'Always in this project', request: { ...APPROVE, grant: 'project' } };
  return [
    ...pair('Approve', 'Reject'),
    ...(grantOffer ? [grant] : []),
    ...(lastingOffer(gate) ? [always] : []),
  ];
}

/** It comes after the ask and does not float, so the end of the ask is passed on the way to it. */
export function Decide({ gate, unseen }: Props) {
  const isAdmin = useRole('admin');
  const { barred, stuck, approval } = gate;
  const whyNot = barred?.approve;
  const uncovered = uncoveredOf(gate);
  return (
    <section className="card stack decide" aria-label="Decision">
      {gate.ruling.limits?.some(({ hasRoom }) => !hasRoom) && (
        <Callout tone="warning" icon="warning">
          <Text of={gate.ruling.reason} />
        </Callout>
      )}
      {uncovered && (
        <p>
          <strong>Not covered:</strong> <Text of={uncovered} />
        </p>
      )}
      {!barred?.reject && <DecisionForm gate={gate} unseen={unseen} />}
      {/* Below the buttons, which nothing that arrives must move. */}
      {barred?.coverFor && !whyNot && <Text of={`You decide for ${barred.coverFor}, who is away.`} />}
      {stuck && (
        <Callout tone="bad" icon="warning">
          <p>
            <strong>It is stuck.</strong> <Text of={stuck} /> {isAdmin ? 'You' : 'An admin'} can reassign or
            reject it.
          </p>
        </Callout>
      )}
      {(whyNot || (isAdmin && stuck)) && (
        <div className="row apart">
          {whyNot && <Text of={whyNot} />}
          {isAdmin && isBlocked(gate) && <Reassign gate={gate} />}
        </div>
      )}
      {approval.raised && (
        <Callout tone="warning" icon="people">
          <Text of={`It takes ${approval.quorum} approvals. ${approval.raised}`} />
        </Callout>
      )}
      <Votes of={approval.votes} />
      {barred?.reject && <Unsent gate={gate} />}
    </section>
  );
}

function DecisionForm({ gate, unseen }: Props) {
  const me = useMe();
  const draft = useDraft(gate.id);
  const noteField = useRef<HTMLTextAreaElement>(null);
  const decide = useOnce((request: DecisionRequest) => sendDecision(gate, request, me));
  const [doubt, setDoubt] = useState<'blank' | 'partial'>();

  const note = draft.note.trim() || undefined;
  const answers = answersIn(draft, gate);
  const asked = questionsOf(gate).length;
  const unanswered = asked - Object.keys(answers ?? {}).length;
  const choose = (request: DecisionRequest) => {
    setDoubt(undefined);
    if (request === REJECT) decide.mutate({ ...request, note: typedIn(draft, gate) || undefined });
    else if (asked > 0 && !answers && !note) setDoubt('blank');
    // A note may answer a lone question.
    else if (asked > 1 && unanswered > 0) setDoubt('partial');
    else decide.mutate({ ...request, note, answers });
  };

  // The focus leaves the other button even if this one is disabled, or Ctrl+Enter would press that.
  const moveTo = (which: 'approve' | 'danger') => () => {
    if (document.activeElement instanceof HTMLElement) document.activeElement.blur();
    choiceButton(which)?.focus();
  };
  useKeys({ a: moveTo('approve'), r: moveTo('danger'), n: () => noteField.current?.focus() });

  const isBarred = Boolean(gate.barred?.approve);
  const hasVoted = gate.approval.votes.some(({ by }) => by.id === me.id);
  const project = lastingOffer(gate);
  const mayApprove = !hasVoted && !unseen && !decide.isPending;

  const noteBox = (
    <textarea
      ref={noteField}
      rows={2}
      maxLength={10_000}
      aria-label="Note"
      placeholder={`A note for the agent (optional)${gate.kind === 'tool' && !draft.edits ? '. It won’t change the call.' : ''}`}
      value={draft.note}
      onChange={({ target }) => editDraft(gate.id, { note: target.value })}
    />
  );
  if (draft.edits) {
    return (
      <div className="stack tight">
        {noteBox}
        <OfferChoices
          gate={gate}
          isBusy={decide.isPending}
          send={(offer) => decide.mutate({ ...offer, note })}
        />
      </div>
    );
  }

  return (
    <div className="stack tight">
      {noteBox}
      <div className="row choices">
        {choicesOf(gate).map(({ label, request }) => {
          const isReject = request === REJECT;
          const isUsual = request === APPROVE;
          if (isBarred && !isReject) return null;
          return (
            <Commit
              key={label}
              className={isReject ? 'danger' : isUsual ? 'approve' : 'further'}
              disabled={isReject ? decide.isPending : !mayApprove}
              onCommit={() => choose(request)}
            >
              {label}
              {(isReject || isUsual) && <kbd aria-hidden>{isReject ? 'r' : 'a'}</kbd>}
            </Commit>
          );
        })}
      </div>
      {hasVoted && (
        <Text of={`Your vote is counted. It is not approved yet, and waits for ${awaited(gate)}.`} />
      )}
      {decide.data && wasVoteMasked(decide.data, me, decide.variables?.note) && !draft.note && (
        <MaskedNotice what="note" />
      )}
      {unseen && !isBarred && <small>{UNSEEN[unseen]}</small>}
      {gate.grantOffer && !hasVoted && !isBarred && gate.kind !== 'plan' && (
        <small>
          “For this task” also allows <Spans of={scopeOf(gate.grantOffer)} />, until the task ends.
          {project && (
            <>
              {' '}
              “Always” allows the same <Spans of={everyTaskIn(gate.agent, project)} />, {UNTIL_IT_LAPSES}.
            </>
          )}
        </small>
      )}
      {doubt === 'blank' && !answers && !note && (
        <p className="bad" role="alert">
          Pick an option or type an answer first.
        </p>
      )}
      {doubt === 'partial' && (
        <ActionDialog
          label="Send anyway"
          title={`${unanswered} of ${asked} questions ${unanswered === 1 ? 'has' : 'have'} no answer`}
          send={() => Promise.resolve(decide.mutate({ ...APPROVE, note, answers }))}
          onClose={() => setDoubt(undefined)}
        >
          <p>Sending settles the gate, so the rest cannot be answered later.</p>
        </ActionDialog>
      )}
    </div>
  );
}

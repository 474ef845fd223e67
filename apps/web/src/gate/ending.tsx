import type { Gate } from '@holdpoint/client';
import { afterHalt, byWhom, changeLines, grantGiven, standing, textOf, until } from '@holdpoint/console';
import type { Vote } from '@holdpoint/contracts';
import { useLocation } from 'wouter';
import { useRole } from '../api/session';
import { Callout } from '../ui/parts';
import { Quote, Spans, Text } from '../ui/text';
import { Ago, useNow } from '../ui/time';
import { typedIn, useDraft } from './drafts';
import { argsOf, suggestionIn } from './edits';
import { Changes, Offered } from './offer';
import { statusOf } from './words';

const MODES = { accept_edits: 'Edits are accepted without asking.', ask_edits: 'It must ask before edits.' };

export function Ending({ gate }: { gate: Gate }) {
  const { decision, withdrawal } = gate;
  const maySteer = useRole('approver');
  const [, go] = useLocation();
  const granted = grantGiven(gate);
  const [, tone] = statusOf(gate);
  const at = withdrawal?.at ?? decision?.at ?? gate.deadline;
  const words = textOf(standing(gate));
  return (
    <section className="stack tight" role="status" aria-label="How it ended">
      <Callout tone={tone} icon={tone === 'good' ? 'check' : tone === 'bad' ? 'cross' : 'clock'}>
        <p>
          <strong>{words.charAt(0).toUpperCase() + words.slice(1)}</strong>
          {at && (
            <>
              , <Ago time={at} />
            </>
          )}
        </p>
        {Object.entries(decision?.answers ?? {}).map(([id, answers]) => (
          <div key={id}>
            <Text as="small" of={id} />
            <Quote of={answers.join('\n')} />
          </div>
        ))}
        <Quote of={decision?.note} />
        <Quote of={withdrawal?.note} />
        <Quote of={gate.terminal?.answer?.note} />
        <Quote of={gate.terminal?.answer?.outcome?.summary} />
        {decision?.masked && (
          <p>Something that was typed looked like a secret. The agent gets the masked text.</p>
        )}
        {decision?.mode && <p>{MODES[decision.mode]}</p>}
        {granted && (
          <p>
            Also allowed <Spans of={granted} />.
          </p>
        )}
      </Callout>
      {/* An approval has named its voters already. */}
      <Votes of={gate.approval.votes.filter(({ note }) => note || decision?.verdict !== 'approve')} />
      {maySteer && afterHalt(gate) && (
        <p>
          <button type="button" className="primary" onClick={() => go(`/tasks/${gate.task.id}?restart`)}>
            Restart the task
          </button>
        </p>
      )}
      <Offered gate={gate} />
      <ClaimOutcome gate={gate} />
      <Unsent gate={gate} />
    </section>
  );
}

export function Votes({ of }: { of: Vote[] }) {
  return of.map((vote) => (
    <Callout key={vote.by.id} tone="plain" icon="check">
      <Text of={`Approved ${byWhom(vote)}, as one vote`} />
      <Quote of={vote.note} />
    </Callout>
  ));
}

/** In place of a form that has gone, so that its text can still be copied. */
export function Unsent({ gate }: { gate: Gate }) {
  const draft = useDraft(gate.id);
  const typed = typedIn(draft, gate);
  const suggest = draft.edits && suggestionIn(argsOf(gate), draft.edits);
  if (!typed && !suggest) return null;
  return (
    <Callout tone="warning" icon="chat">
      <p>What you typed was not sent:</p>
      {suggest && <Changes of={changeLines(argsOf(gate), suggest)} />}
      <Quote of={typed} />
    </Callout>
  );
}

function ClaimOutcome({ gate: { status, claim, claimBy } }: { gate: Gate }) {
  const now = useNow();
  if (status === 'approved' && claimBy) {
    return (
      <Callout tone="plain" icon="clock">
        Its runner has not claimed it yet. It is withdrawn in {until(claimBy, now)} if that stays so.
      </Callout>
    );
  }
  if (!claim) return null;
  const { outcome } = claim;
  return (
    <Callout tone={outcome?.result === 'failed' ? 'bad' : 'plain'} icon="tool">
      {outcome ? `The action ${outcome.result}.` : 'Claimed, outcome unknown.'}
      <Quote of={outcome?.summary} />
    </Callout>
  );
}

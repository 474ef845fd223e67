import type { Gate } from '@holdpoint/client';
import { scopeOf, standing, textOf, until } from '@holdpoint/console';
import { Callout } from '../ui/parts';
import { Quote, Spans, Text } from '../ui/text';
import { Ago, useNow } from '../ui/time';
import { STATUSES } from './words';

/** Gates that had settled another way by the time that this tab's decision arrived. */
export const overtaken = new Set<string>();

const MODES = { accept_edits: 'Edits are accepted without asking.', ask_edits: 'It must ask before edits.' };

export function Ending({ gate }: { gate: Gate }) {
  const { decision, withdrawal, grantOffer } = gate;
  const [, tone] = STATUSES[gate.status];
  const at = withdrawal?.at ?? decision?.at ?? gate.deadline;
  const words = textOf(standing(gate));
  return (
    <section className="stack tight" role="status" aria-label="How it ended">
      {overtaken.has(gate.id) && (
        <Callout tone="warning" icon="warning">
          It was settled before your decision arrived. Yours changed nothing, and your note was not passed on.
        </Callout>
      )}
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
            <small>
              <Text of={id} />
            </small>
            <Quote of={answers.join('\n')} />
          </div>
        ))}
        <Quote of={decision?.note} />
        <Quote of={withdrawal?.note} />
        {decision?.masked && (
          <p>Something that was typed looked like a secret. The agent gets the masked text.</p>
        )}
        {decision?.mode && <p>{MODES[decision.mode]}</p>}
        {decision?.grant && grantOffer && (
          <p>
            Also allowed for the rest of this task: <Spans of={scopeOf(grantOffer)} />.
          </p>
        )}
      </Callout>
      <Run gate={gate} />
    </section>
  );
}

function Run({ gate: { status, claim, claimBy } }: { gate: Gate }) {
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

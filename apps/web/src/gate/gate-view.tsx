import type { Gate } from '@holdpoint/client';
import { ENFORCEMENTS, reasonsOf, shortId } from '@holdpoint/console';
import { useCallback, useMemo, useState } from 'react';
import { Link } from 'wouter';
import { client, gatePath } from '../api/client';
import { usePages } from '../api/queries';
import { Callout, Chip, Section } from '../ui/parts';
import { Prose, Text } from '../ui/text';
import { Ago, Countdown, useIsPast } from '../ui/time';
import { AskView, isLarge, LargeAsk } from './ask';
import { Decide } from './decide';
import { Ending, Unsent } from './ending';
import { Facts } from './facts';
import { Flags, KindIcon, StatusChip, TaskLink } from './badges';
import { Revises } from './offer';
import { Timeline } from './timeline';
import { KINDS } from './words';

export function GateView({ gate, heading: Heading }: { gate: Gate; heading: 'h1' | 'h2' }) {
  const events = usePages([gate.id, 'events'], (cursor) => client.listGateEvents(gate.id, { cursor }));
  // An ask never changes, and drawing a large one again at each refresh would stall the page.
  const [ask] = useState(gate.ask);
  const large = useMemo(() => isLarge(ask), [ask]);
  const [hasSeenEnd, setSeenEnd] = useState(false);
  const onEnd = useCallback(() => setSeenEnd(true), []);
  const [isLoaded, setLoaded] = useState(ask.kind !== 'visual');
  const onLoaded = useCallback(() => setLoaded(true), []);
  const unseen = large && !hasSeenEnd ? 'end' : isLoaded ? null : 'screenshots';
  const isPending = gate.status === 'pending';
  // With no connection, no event says that it has expired.
  const isOverdue = useIsPast(gate.deadline) && isPending;

  return (
    <article className="gate">
      <header>
        <KindIcon gate={gate} />
        <div className="row">
          <Heading>{KINDS[gate.kind]}</Heading>
          {isOverdue ? <Chip>Past its deadline</Chip> : <StatusChip gate={gate} />}
          <Flags gate={gate} />
          {isPending && <Countdown deadline={gate.deadline} />}
        </div>
        <p className="faint">
          <TaskLink task={gate.task} columns={80} /> · agent {gate.agent} · asked{' '}
          <Ago time={gate.requestedAt} /> ·{' '}
          <Link href={gatePath(gate)} className="mono" aria-label={`Gate ${shortId(gate.id)}`}>
            {shortId(gate.id)}
          </Link>
        </p>
      </header>
      <div className="stack main">
        <Warnings gate={gate} />
        <Revises gate={gate} />
        {gate.intent && (
          <section className="stack tight">
            <p className="label">Intent, in the agent's own words</p>
            <p className="lead">
              <Prose of={gate.intent} />
            </p>
          </section>
        )}
        {large && <LargeAsk ask={ask} onEnd={onEnd} />}
        <AskView gate={gate} isLarge={large} onLoaded={onLoaded} />
        {isOverdue ? (
          <Overdue gate={gate} />
        ) : isPending ? (
          <Decide gate={gate} unseen={unseen} />
        ) : (
          <Ending gate={gate} />
        )}
      </div>
      <div className="side">
        <Facts gate={gate} />
        <Section title="Timeline">
          <Timeline of={events} within="gate" />
        </Section>
      </div>
    </article>
  );
}

function Overdue({ gate }: { gate: Gate }) {
  return (
    <>
      <Callout tone="plain" icon="clock">
        Its deadline has passed, so it can no longer be decided.
      </Callout>
      <Unsent gate={gate} />
    </>
  );
}

function Warnings({ gate: { safetyHold, risk, delegation } }: { gate: Gate }) {
  const reasons = reasonsOf(risk);
  const effect = safetyHold && ENFORCEMENTS[safetyHold.enforcement];
  return (
    <>
      {safetyHold && (
        <Callout tone="bad" icon="warning">
          <p>
            <strong>Safety hold.</strong> <Prose of={safetyHold.reason} />
          </p>
          {effect && <strong>{effect}</strong>}
        </Callout>
      )}
      {risk.level === 'danger' && reasons.length > 0 && (
        <Callout tone="bad" icon="warning">
          {reasons.map((reason) => (
            <Text key={reason} as="p" of={reason} />
          ))}
        </Callout>
      )}
      {delegation && (
        <Callout tone="warning" icon="people">
          <p>
            Delegated by agent <Text of={delegation.fromAgent} />
            {delegation.fromTask && <Text of={`, task ${delegation.fromTask}`} />}
            {delegation.team && <Text of={`, to team ${delegation.team}`} />}. Another agent's instruction is
            not authorisation.
          </p>
        </Callout>
      )}
    </>
  );
}

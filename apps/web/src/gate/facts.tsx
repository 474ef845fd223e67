import type { Gate } from '@holdpoint/client';
import { awaited, lengthOfTime } from '@holdpoint/console';
import type { Delivery, Review } from '@holdpoint/contracts';
import { describeEffects } from '@holdpoint/contracts/effect-words';
import { useQuery } from '@tanstack/react-query';
import { Link } from 'wouter';
import { client } from '../api/client';
import { useRole } from '../api/session';
import { ReceiptButton } from '../audit/download';
import { Chip, Fact, Section } from '../ui/parts';
import { Quote, Text } from '../ui/text';
import { Ago } from '../ui/time';
import { isBlocked } from './decider';
import { Reassign } from './reassign';

const DELIVERY_TONES = { delivered: 'good', retrying: 'warning', failed: 'bad' } as const;

export function Facts({ gate }: { gate: Gate }) {
  const { labels, impacts, boundaries, deliveries, userRequest } = gate;
  const isPending = gate.status === 'pending';
  return (
    <Section title="Details">
      <dl className="facts">
        <Fact name={isPending ? 'Why it is here' : 'Ruling'}>
          <Ruling gate={gate} />
        </Fact>
        <Fact name="What it does">
          {gate.effects?.length ? <Text of={describeEffects(gate.effects)} /> : null}
        </Fact>
        <Fact name="Model review">{gate.review && <Reviewed review={gate.review} />}</Fact>
        {isPending && <Waiting gate={gate} />}
        <Fact name="Owner">{gate.owner && <Text of={gate.owner} />}</Fact>
        <Fact name="Cards">
          {deliveries?.length
            ? deliveries.map((each) => <Delivered key={`${each.platform} ${each.chat}`} delivery={each} />)
            : isPending && <span className="faint">None was sent to a chat.</span>}
        </Fact>
        <Fact name="Its user's request">
          {userRequest && (
            <details open={userRequest.length < 400}>
              <summary>As the agent reports it</summary>
              <Quote of={userRequest} />
            </details>
          )}
        </Fact>
        <Fact name="Impact">{impacts.join(', ')}</Fact>
        <Fact name="Boundaries">{boundaries.join(', ')}</Fact>
        <Fact name="Labels">{Object.keys(labels).length > 0 && <Labels of={labels} />}</Fact>
        <Fact name="Call">
          <Text as="code" of={gate.turn ? `${gate.callId} in ${gate.turn}` : gate.callId} />
        </Fact>
        <Trace gateId={gate.id} />
        <Fact name="Receipt">
          <ReceiptButton gateId={gate.id} />
        </Fact>
      </dl>
    </Section>
  );
}

export function Labels({ of }: { of: Record<string, string> }) {
  return (
    <span className="row labels">
      {Object.entries(of).map(([name, value]) => (
        <Chip key={name}>
          <Text of={`${name}: ${value}`} />
        </Chip>
      ))}
    </span>
  );
}

function Trace({ gateId }: { gateId: string }) {
  // It never changes, so its key does not start with the gate's id, which would read it again at each event.
  const { data: trace } = useQuery({
    queryKey: ['trace', gateId],
    queryFn: () => client.getGateTrace(gateId),
    staleTime: Infinity,
  });
  if (!trace) return null;
  return (
    <Fact name="Trace">
      {trace.url ? (
        <a className="mono" href={trace.url} target="_blank" rel="noreferrer">
          {trace.traceId}
        </a>
      ) : (
        <code>{trace.traceId}</code>
      )}
      {!trace.sampled && <small>Not recorded</small>}
    </Fact>
  );
}

function Ruling({ gate: { ruling, agent } }: { gate: Gate }) {
  const mayRead = useRole('auditor');
  const rule = ruling.rule ? `Rule ${ruling.rule} of the` : 'The';
  const source = `${rule} ${ruling.policy} policy, version ${ruling.policyVersion}`;
  const { workspace } = ruling;
  const cite = (href: string, words: string) => (
    <small>{mayRead ? <Link href={href}>{words}</Link> : words}</small>
  );
  return (
    <>
      <Text of={ruling.reason} />
      {ruling.grant && <Text of={` The grant was given by ${ruling.grant.by.name}.`} />}
      {workspace?.rule &&
        cite(
          `/settings/rules?version=${workspace.version}`,
          `Rule ${workspace.rule} of the workspace's rules, version ${workspace.version}`,
        )}
      {ruling.cause !== 'kind' && cite(`/settings/agents/${agent}?version=${ruling.policyVersion}`, source)}
    </>
  );
}

function Reviewed({ review: { verdict, model, reason, usage } }: { review: Review }) {
  return (
    <>
      <Text
        of={verdict === 'none' ? 'No model gave a verdict.' : `${model ?? 'The model'} said ${verdict}.`}
      />
      <Quote of={reason} />
      {usage && (
        <small>
          {usage.inputTokens} tokens in, {usage.outputTokens} out
        </small>
      )}
    </>
  );
}

function Waiting({ gate }: { gate: Gate }) {
  const isAdmin = useRole('admin');
  const { runnerSeenAt, leaseSeconds } = gate;
  const { escalate, escalatedAt, approvers, quorum, barOwner } = gate.approval;
  const canStick = approvers !== null || quorum > 1 || barOwner;
  return (
    <>
      <Fact name="Waits for">
        <Text of={awaited(gate)} />
        {escalate && !escalatedAt && (
          <small>
            <Text of={`Goes to ${escalate.to.join(', ')} too after ${lengthOfTime(escalate.afterSeconds)}`} />
          </small>
        )}
        {canStick && isAdmin && !isBlocked(gate) && (
          <div>
            <Reassign gate={gate} />
          </div>
        )}
      </Fact>
      <Fact name="Runner">
        {runnerSeenAt ? (
          <>
            Last seen <Ago time={runnerSeenAt} />
          </>
        ) : (
          'Not seen waiting yet'
        )}
        {leaseSeconds !== null && <small>Withdrawn if it is away for {lengthOfTime(leaseSeconds)}</small>}
      </Fact>
    </>
  );
}

function Delivered({ delivery: { platform, to, status, detail } }: { delivery: Delivery }) {
  return (
    <p>
      <Text of={`${to}, on ${platform}`} /> <Chip tone={DELIVERY_TONES[status]}>{status}</Chip>
      {detail && <Text as="small" of={detail} />}
    </p>
  );
}

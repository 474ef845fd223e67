import type { AuditState } from '@holdpoint/contracts';
import { useQuery } from '@tanstack/react-query';
import { Link } from 'wouter';
import { client } from '../api/client';
import { Awaited, Callout, Copyable, Fact, PageHead } from '../ui/parts';
import { Text } from '../ui/text';
import { Ago } from '../ui/time';
import { Charts } from './charts';
import { Download } from './download';

const POLL_MS = 5000;

export default function AuditPage() {
  const { data, error } = useQuery({
    queryKey: ['audit'],
    queryFn: () => client.getAuditState(),
    refetchInterval: POLL_MS,
  });
  return (
    <div className="page stack">
      <PageHead
        title="Audit"
        about="Every event is kept in a signed log, which can be checked without this server."
      />
      {/* An old "verified" must not outlast the service that said it. */}
      {data && !error ? <Log state={data} /> : <Awaited error={error} />}
      <Charts />
    </div>
  );
}

function Verdict({ state: { status, comparison, alerts } }: { state: AuditState }) {
  if (status === 'alert') {
    const open = alerts.filter(({ endedAt }) => !endedAt);
    return (
      <Callout tone="bad" icon="warning">
        <strong>The log failed verification.</strong>
        {open.map(({ kind, detail, raisedAt }) => (
          <p key={kind + raisedAt}>
            <Text of={detail} /> Raised <Ago time={raisedAt} />.
          </p>
        ))}
      </Callout>
    );
  }
  if (status === 'comparing' || !comparison) {
    return (
      <Callout tone="plain" icon="clock">
        The log is being compared with what was signed, for the first time.
      </Callout>
    );
  }
  return (
    <Callout tone="good" icon="shield">
      <p>
        <strong>The log is verified.</strong> Its first {comparison.size.toLocaleString()} events matched the
        signed tree <Ago time={comparison.finishedAt} />.
      </p>
    </Callout>
  );
}

function Log({ state }: { state: AuditState }) {
  const { checkpoint, logSize, key, deliveries, alerts } = state;
  const ended = alerts.filter(({ endedAt }) => endedAt);
  return (
    <>
      <div role="status">
        <Verdict state={state} />
      </div>
      <div className="card log">
        <dl className="facts">
          <Fact name="Checkpoint">
            {checkpoint.size.toLocaleString()} of {logSize.toLocaleString()} events, signed{' '}
            <Ago time={checkpoint.signedAt} />
          </Fact>
          <Fact name="Root">
            <code>{checkpoint.root}</code>
          </Fact>
          <Fact name="Verifier key">
            <code>{key}</code>
          </Fact>
          <Fact name="Sent to">
            {deliveries.length === 0 &&
              "Nowhere. A copy out of the operator's reach would show a rewritten log."}
            {deliveries.map(({ target, sentAt, failure }) => (
              <p key={target}>
                A {target}, {sentAt ? <Ago time={sentAt} /> : 'not yet'}{' '}
                <span className="bad">{failure && <Text of={failure} />}</span>
              </p>
            ))}
          </Fact>
          <Fact name="Past alerts">
            {ended.length > 0 &&
              ended.map(({ kind, detail, raisedAt }) => (
                <p key={kind + raisedAt}>
                  <Ago time={raisedAt} />: <Text of={detail} />
                </p>
              ))}
          </Fact>
        </dl>
        <div className="stack tight">
          <p>That is the server's own word. To check it yourself, export the log and verify it offline:</p>
          <Copyable text="holdpoint audit export log.ndjson" label="the export command" />
          <Copyable text="holdpoint audit verify log.ndjson --key holdpoint.key" label="the verify command" />
          <div className="row">
            <Download name="checkpoint.txt" read={() => client.getCheckpoint()}>
              Checkpoint
            </Download>
            <Download name="holdpoint.key" read={() => client.getVerifierKey()}>
              Verifier key
            </Download>
          </div>
          <p>
            A receipt proves who decided one gate, and shows nothing else of the log. Open the gate from the{' '}
            <Link href="/history">history</Link> and press Download proof, or run:
          </p>
          <Copyable text="holdpoint audit receipt GATE receipt.json" label="the receipt command" />
        </div>
      </div>
    </>
  );
}

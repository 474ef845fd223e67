// A NATS 2.9 server that restarts after a crash goes through the cluster's changes again, from its last snapshot of
// them. For a stream that has since been given more replicas, that empties the server's copy, which then passes for
// whole: a consumer that this server leads skips what it lacks. So the servers are made to take a snapshot, and the
// stream's description says up to where a crash may have come first.
import { setTimeout as sleep } from 'node:timers/promises';
import { AckPolicy, DeliverPolicy, type JetStreamManager, type StreamConfig } from 'nats';

export const COPYING = 'Copying';
const COPIED = /^Copied at (\d+)$/;
/** A server takes a snapshot when a consumer is removed, unless its last is under two seconds old. */
const SNAPSHOTS_APART_MS = 2500;
const CONSUMER = 'copying';

export const isCopying = ({ description }: StreamConfig) => description === COPYING;
export const copiedAt = ({ description = '' }: StreamConfig) => Number(COPIED.exec(description)?.[1] ?? 0);

export async function finishCopying(
  { streams, consumers }: JetStreamManager,
  { name, subjects }: StreamConfig,
  signal: AbortSignal,
): Promise<void> {
  await sleep(SNAPSHOTS_APART_MS, undefined, { signal });
  await consumers.add(name, {
    durable_name: CONSUMER,
    ack_policy: AckPolicy.Explicit,
    deliver_policy: DeliverPolicy.New,
    // gate-service may make only consumers that have a filter.
    filter_subject: subjects[0]!.replace('>', CONSUMER),
  });
  await consumers.delete(name, CONSUMER);
  const { state } = await streams.info(name);
  await streams.update(name, { description: `Copied at ${state.last_seq}` });
}

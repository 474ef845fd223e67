import { text } from 'node:stream/consumers';
import type { Holdpoint } from '@holdpoint/client';
import { collect } from '@holdpoint/console';
import { streamName } from '@holdpoint/contracts';
import { connectToBroker } from '@holdpoint/testing';
import type { Cluster } from './cluster/cluster';
import { type Evidence, type Sight, sightOf } from './evidence';
import type { Stage } from './load/call';
import { cardsOf } from './load/cast';

/** Gathers evidence from a healed cluster, as often as it is asked to. */
export class Collector {
  private log: string[] = [];

  constructor(
    private readonly cluster: Cluster,
    private readonly stage: Stage,
    private readonly admin: Holdpoint,
    private readonly checkpoints: Set<string>,
  ) {}

  /** It reads no gate, since that would settle an overdue one and hide a lost timer. */
  async collect(): Promise<Evidence> {
    const { admin, stage, cluster } = this;
    this.checkpoints.add(await admin.getCheckpoint());
    const { key, alerts } = await admin.getAuditState();
    const more = await text(admin.exportLog({ after: this.log.length }));
    this.log = this.log.concat(more.split('\n').filter(Boolean));
    return {
      operations: stage.recorder.operations,
      continued: stage.recorder.continued,
      log: cluster.pruner.restored(this.log),
      prunedLog: this.log,
      brokerPosition: await lastPositionAt(cluster.nats.url),
      expiriesPosted: cluster.outside.webhook.posted.map(
        (body) => (JSON.parse(body) as { subject: string }).subject,
      ),
      cards: stage.cast.owners.flatMap(cardsOf).map(({ card }) => card),
      searches: [],
      checkpoints: [...this.checkpoints],
      verifierKey: key,
      auditAlerts: alerts.map(({ detail }) => detail),
    };
  }

  async listGates(): Promise<Sight[]> {
    return (await collect(this.admin.listGates({ limit: 500 }))).map((gate) => sightOf(gate));
  }
}

async function lastPositionAt(url: string): Promise<number> {
  const connection = await connectToBroker(url);
  try {
    const { streams } = await connection.jetstreamManager();
    return (await streams.info(streamName('default'))).state.last_seq;
  } finally {
    await connection.close();
  }
}

import { Bus } from '@holdpoint/bus';
import type { CheckpointDelivery } from '@holdpoint/contracts';
import { Database } from '@holdpoint/database';
import { Logger, Repeater } from '@holdpoint/service';
import { Inject, Injectable, type OnModuleDestroy, type OnModuleInit } from '@nestjs/common';
import { SETTINGS, type Settings } from '../settings';
import { type Tree, TREE_COLUMNS } from '../tree/trees';
import { type Target, targetsOf } from './targets';

const LOOK_EVERY_MS = 1000;
// Longer than an attempt can take, so that no other replica starts one meanwhile.
const RETRY_SECONDS = 30;

/** Sends each tree's newest checkpoint to each target on a schedule, unless that target has it already. */
@Injectable()
export class Sender implements OnModuleInit, OnModuleDestroy {
  private readonly targets: Target[];
  private readonly repeaters: Repeater[];
  private readonly everySeconds: number;

  constructor(
    private readonly database: Database,
    private readonly logger: Logger,
    @Inject(SETTINGS) settings: Settings,
    bus: Bus,
  ) {
    this.everySeconds = settings.HOLDPOINT_CHECKPOINT_EVERY_SECONDS;
    this.targets = targetsOf(settings, bus);
    // One each, so that a slow target holds up no other.
    this.repeaters = this.targets.map(
      (target) =>
        new Repeater({
          name: `send checkpoints to the ${target.name}`,
          everyMs: LOOK_EVERY_MS,
          logger,
          run: () => this.sendNext(target),
        }),
    );
  }

  onModuleInit(): void {
    for (const repeater of this.repeaters) repeater.start();
  }

  async onModuleDestroy(): Promise<void> {
    await Promise.all(this.repeaters.map((repeater) => repeater.stop()));
  }

  async deliveries(origin: string): Promise<CheckpointDelivery[]> {
    const rows = await this.database.query<Omit<CheckpointDelivery, 'sentAt'> & { sentAt: Date | null }>(
      `SELECT target, size::float8 AS size, sent_at AS "sentAt", failure
       FROM unnest($2::text[]) AS target LEFT JOIN (SELECT * FROM audit.deliveries WHERE origin = $1) known USING (target)
       ORDER BY target`,
      [origin, this.targets.map(({ name }) => name)],
    );
    return rows.map((row) => ({ ...row, sentAt: row.sentAt?.toISOString() ?? null }));
  }

  private async sendNext(target: Target): Promise<void> {
    const tree = await this.claim(target);
    if (!tree) return;
    const where = [tree.origin, target.name];
    const failure = await target.send(tree).catch((error: Error) => error.message);
    if (failure === undefined) {
      await this.database.query(
        `UPDATE audit.deliveries SET size = $3, sent_at = now(), failure = NULL, busy_until = NULL
         WHERE origin = $1 AND target = $2`,
        [...where, tree.size],
      );
      return;
    }
    await this.database.query(
      `UPDATE audit.deliveries SET failure = $3, busy_until = now() + make_interval(secs => $4)
       WHERE origin = $1 AND target = $2`,
      [...where, failure, Math.min(RETRY_SECONDS, this.everySeconds)],
    );
    if (failure !== tree.failure)
      this.logger.warn(
        { workspace: tree.workspace, target: target.name, failure },
        'A checkpoint was not sent',
      );
  }

  /** Takes one tree that is due. Only one replica's upsert passes the condition. */
  private async claim({ name }: Target): Promise<(Tree & { failure: string | null }) | undefined> {
    const isDue = `coalesce(deliveries.busy_until <= now(), true)
      AND coalesce(deliveries.sent_at <= now() - make_interval(secs => $2), true)`;
    const [tree] = await this.database.query<Tree & { failure: string | null }>(
      `WITH claimed AS (
         INSERT INTO audit.deliveries (origin, target, busy_until)
         SELECT trees.origin, $1, now() + make_interval(secs => ${RETRY_SECONDS})
         FROM audit.trees LEFT JOIN audit.deliveries ON deliveries.origin = trees.origin AND target = $1
         WHERE retired_at IS NULL AND trees.size > coalesce(deliveries.size, 0) AND ${isDue}
         ORDER BY coalesce(busy_until, sent_at) NULLS FIRST LIMIT 1
         ON CONFLICT (origin, target) DO UPDATE SET busy_until = excluded.busy_until WHERE ${isDue}
         RETURNING origin, failure
       ) SELECT ${TREE_COLUMNS}, failure FROM audit.trees JOIN claimed USING (origin)`,
      [name, this.everySeconds],
    );
    return tree;
  }
}

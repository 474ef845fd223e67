import { Database } from '@holdpoint/database';
import { Logger, Repeater } from '@holdpoint/service';
import { Injectable, type OnModuleDestroy, type OnModuleInit } from '@nestjs/common';
import { LOCKED } from './endpoints';
import { Keyring, type Sealed } from './seal';

// During a rotation, a replica that has yet to restart still seals with the old key.
const SEAL_EVERY_MS = 60_000;

/** Brings under the first key every endpoint that is in the clear or under another. */
@Injectable()
export class Sealer implements OnModuleInit, OnModuleDestroy {
  private readonly repeater: Repeater;
  private readonly reported = new Set<string>();

  constructor(
    private readonly database: Database,
    private readonly keyring: Keyring,
    private readonly logger: Logger,
  ) {
    const run = () => this.sealAll();
    this.repeater = new Repeater({ name: 'seal webhooks', everyMs: SEAL_EVERY_MS, logger, run });
  }

  /** Nothing is in the clear once the service is ready. */
  async onModuleInit(): Promise<void> {
    await this.sealAll();
    this.repeater.start();
  }

  onModuleDestroy(): Promise<void> {
    return this.repeater.stop();
  }

  private async sealAll(): Promise<void> {
    const rows = await this.database.query<Sealed & { id: string; workspace: string }>(
      'SELECT id, workspace, key_id, target FROM webhook.endpoints WHERE key_id IS DISTINCT FROM $1',
      [this.keyring.ids[0]],
    );
    for (const { id, workspace, ...sealed } of rows) {
      const opened = this.keyring.open(id, sealed);
      if (opened) {
        const { key_id, target } = this.keyring.seal(id, opened);
        const statement = 'UPDATE webhook.endpoints SET key_id = $2, target = $3 WHERE id = $1';
        await this.database.query(statement, [id, key_id, target]);
      } else if (!this.reported.has(id)) {
        this.reported.add(id);
        this.logger.warn({ workspace, webhook: id }, LOCKED);
      }
    }
    // An update leaves the row that was in the clear in the table's file.
    if (rows.some(({ key_id }) => key_id === null))
      await this.database.query('VACUUM FULL webhook.endpoints');
  }
}

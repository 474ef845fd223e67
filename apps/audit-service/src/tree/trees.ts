import { randomBytes } from 'node:crypto';
import {
  type Checkpoint,
  deriveSignerKey,
  Fault,
  openNote,
  readNotes,
  rootOf,
  signCheckpoint,
  type SignerKey,
} from '@holdpoint/audit';
import { Database, type Sql } from '@holdpoint/database';
import { Inject, Injectable } from '@nestjs/common';
import { type Finding, FINDINGS } from '../findings';
import { SETTINGS, type Settings } from '../settings';

export interface Tree {
  origin: string;
  workspace: string;
  size: number;
  checkpoint: string;
  signedAt: Date;
}

export const TREE_COLUMNS =
  'origin, workspace, trees.size::float8 AS size, checkpoint, signed_at AS "signedAt"';
const LIVE_TREE = `SELECT ${TREE_COLUMNS} FROM audit.trees WHERE workspace = $1 AND retired_at IS NULL`;

/** Each workspace's origin and last checkpoint, and the keys that sign them. */
@Injectable()
export class Trees {
  private readonly secrets: string[];
  private readonly keys = new Map<string, SignerKey[]>();

  constructor(
    private readonly database: Database,
    @Inject(SETTINGS) settings: Settings,
  ) {
    const { HOLDPOINT_SIGNING_KEY: current, HOLDPOINT_PREVIOUS_SIGNING_KEY: previous = current } = settings;
    this.secrets = [...new Set([current, previous])];
  }

  async find(workspace: string): Promise<Tree | undefined> {
    return (await this.database.query<Tree>(LIVE_TREE, [workspace]))[0];
  }

  /** Locks the workspace's tree, and starts one if it has none. */
  async lock(sql: Sql, workspace: string): Promise<Tree> {
    for (;;) {
      const [tree] = await sql.query<Tree>(`${LIVE_TREE} FOR NO KEY UPDATE`, [workspace]);
      if (tree) return tree;
      // Random, so that no other installation has it, and so that lost tables never lead to a fork of the old origin.
      const origin = `holdpoint/${workspace}/${randomBytes(12).toString('hex')}`;
      await sql.query(
        `WITH tree AS (
           INSERT INTO audit.trees (origin, workspace, size, checkpoint) VALUES ($1, $2, 0, $3)
           ON CONFLICT DO NOTHING RETURNING origin
         ) INSERT INTO audit.comparisons (origin) SELECT origin FROM tree`,
        [origin, workspace, signCheckpoint({ origin, size: 0, root: rootOf([]) }, this.keysOf(origin))],
      );
    }
  }

  /** The caller holds the lock. Nobody sees the signature until the transaction has committed. */
  async sign(sql: Sql, checkpoint: Checkpoint): Promise<void> {
    const { origin, size } = checkpoint;
    await sql.query(
      'UPDATE audit.trees SET size = $2, checkpoint = $3, signed_at = now() WHERE origin = $1',
      [origin, size, signCheckpoint(checkpoint, this.keysOf(origin))],
    );
  }

  /** The stored checkpoint is believed only for its signature, which someone with the database alone cannot make. */
  open({ origin, size, checkpoint }: Tree): Checkpoint | Finding {
    try {
      const signed = openNote(readNotes(checkpoint)[0], this.keysOf(origin));
      return signed.size === size ? signed : FINDINGS.treeDamaged();
    } catch (error) {
      if (!(error instanceof Fault)) throw error;
      return error.kind === 'wrong_key' ? FINDINGS.unknownKey() : FINDINGS.treeDamaged();
    }
  }

  isSignedByCurrentKey({ origin, checkpoint }: Tree): boolean {
    return readNotes(checkpoint)[0].signatures.some(({ id }) => id === this.currentKey(origin).id);
  }

  verifierKey(origin: string): string {
    return this.currentKey(origin).text;
  }

  private currentKey(origin: string): SignerKey {
    return this.keysOf(origin)[0]!;
  }

  private keysOf(origin: string): SignerKey[] {
    const keys = this.keys.get(origin) ?? this.secrets.map((secret) => deriveSignerKey(secret, origin));
    this.keys.set(origin, keys);
    return keys;
  }
}

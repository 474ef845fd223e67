import {
  consistencyPath,
  HASH_BYTES,
  inclusionPath,
  joinSubtrees,
  rootOf,
  type Span,
  subtreesOf,
} from '@holdpoint/audit';
import type { Sql } from '@holdpoint/database';

export const TILE_WIDTH = 256;
// In place of a hash that a tile lacks. If it were left out, a node could pass for the two leaves under it.
const LOST = Buffer.alloc(HASH_BYTES);

interface Tile {
  level: number;
  index: number;
  hashes: Buffer[];
}

/**
 * One tree's stored hashes, for the length of one piece of work. Tiles only ever grow, so any size that has been
 * signed can be read without a lock. A tile that has been damaged gives wrong hashes, which no signed root matches.
 */
export class Tiles {
  private readonly tiles = new Map<string, Tile>();
  private readonly changed = new Set<Tile>();

  constructor(
    private readonly sql: Sql,
    private readonly origin: string,
  ) {}

  root(size: number): Promise<Buffer> {
    return this.hashOf({ start: 0, end: size });
  }

  leaf(position: number): Promise<Buffer> {
    return this.hashOf({ start: position - 1, end: position });
  }

  inclusionProof(position: number, size: number): Promise<Buffer[]> {
    return this.hashesOf(inclusionPath(position - 1, size));
  }

  consistencyProof(from: number, to: number): Promise<Buffer[]> {
    return this.hashesOf(consistencyPath(from, to));
  }

  /** Adds leaves to a tree of `size`, and stores them. */
  async append(size: number, leaves: readonly Buffer[]): Promise<void> {
    for (const [offset, leaf] of leaves.entries()) await this.put(0, size + offset, leaf);
    const tiles = [...this.changed];
    this.changed.clear();
    await this.sql.query(
      `INSERT INTO audit.tiles (origin, level, index, hashes)
       SELECT $1, * FROM unnest($2::int[], $3::bigint[], $4::bytea[])
       ON CONFLICT (origin, level, index) DO UPDATE SET hashes = excluded.hashes`,
      [
        this.origin,
        tiles.map(({ level }) => level),
        tiles.map(({ index }) => index),
        tiles.map(({ hashes }) => Buffer.concat(hashes)),
      ],
    );
  }

  private async put(level: number, place: number, hash: Buffer): Promise<void> {
    const [index, offset] = [Math.floor(place / TILE_WIDTH), place % TILE_WIDTH];
    const tile = offset === 0 ? this.keep({ level, index, hashes: [] }) : await this.tile(level, index);
    tile.hashes.splice(offset, TILE_WIDTH, hash);
    this.changed.add(tile);
    if (offset === TILE_WIDTH - 1) await this.put(level + 1, index, rootOf(tile.hashes));
  }

  private async hashesOf(nodes: Span[]): Promise<Buffer[]> {
    const hashes: Buffer[] = [];
    for (const node of nodes) hashes.push(await this.hashOf(node));
    return hashes;
  }

  private async hashOf(node: Span): Promise<Buffer> {
    const roots: Buffer[] = [];
    for (const { start, end } of subtreesOf(node)) {
      let [level, first, count] = [0, start, end - start];
      while (count >= TILE_WIDTH) [level, first, count] = [level + 1, first / TILE_WIDTH, count / TILE_WIDTH];
      const { hashes } = await this.tile(level, Math.floor(first / TILE_WIDTH));
      roots.push(rootOf(Array.from({ length: count }, (_, at) => hashes[(first % TILE_WIDTH) + at] ?? LOST)));
    }
    return joinSubtrees(roots);
  }

  private async tile(level: number, index: number): Promise<Tile> {
    const known = this.tiles.get(`${level}/${index}`);
    if (known) return known;
    const [row] = await this.sql.query<{ hashes: Buffer }>(
      'SELECT hashes FROM audit.tiles WHERE origin = $1 AND level = $2 AND index = $3',
      [this.origin, level, index],
    );
    const bytes = row?.hashes ?? Buffer.alloc(0);
    const hashes = Array.from({ length: bytes.length / HASH_BYTES }, (_, at) =>
      bytes.subarray(at * HASH_BYTES, (at + 1) * HASH_BYTES),
    );
    return this.keep({ level, index, hashes });
  }

  private keep(tile: Tile): Tile {
    this.tiles.set(`${tile.level}/${tile.index}`, tile);
    return tile;
  }
}

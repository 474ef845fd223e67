// RFC 6962's Merkle tree.
import { hash } from 'node:crypto';

export const HASH_BYTES = 32;
const [LEAF, NODE] = [Buffer.of(0), Buffer.of(1)];
const sha256 = (...parts: Uint8Array[]) => hash('sha256', Buffer.concat(parts), 'buffer');

export const leafHash = (entry: Uint8Array): Buffer => sha256(LEAF, entry);
export const nodeHash = (left: Uint8Array, right: Uint8Array): Buffer => sha256(NODE, left, right);

/** The root over perfect subtrees that lie side by side, the largest first. */
export function joinSubtrees(roots: readonly Buffer[]): Buffer {
  return roots.length === 0 ? sha256() : roots.reduceRight((right, left) => nodeHash(left, right));
}

/** A growing tree of which only the right edge is kept: one hash for each bit of its size. */
export class Frontier {
  private readonly roots: Buffer[] = [];
  private count = 0;

  get size(): number {
    return this.count;
  }

  add(leaf: Buffer): void {
    let root = leaf;
    for (let size = this.count++; size % 2 === 1; size = (size - 1) / 2)
      root = nodeHash(this.roots.pop()!, root);
    this.roots.push(root);
  }

  root(): Buffer {
    return joinSubtrees(this.roots);
  }
}

export function rootOf(leaves: Iterable<Buffer>): Buffer {
  const frontier = new Frontier();
  for (const leaf of leaves) frontier.add(leaf);
  return frontier.root();
}

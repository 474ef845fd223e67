// Which hashes make a proof, and how one is checked. Sizes pass 2^32, so there are no bit operations here.
import { HASH_BYTES, nodeHash } from './hash';

/** The leaves from `start` up to, but not including, `end`. */
export interface Span {
  start: number;
  end: number;
}

function largestPowerOfTwoUpTo(limit: number): number {
  let power = 1;
  while (power * 2 <= limit) power *= 2;
  return power;
}

/** The perfect subtrees that a node of the tree is made of, the largest first. */
export function subtreesOf({ start, end }: Span): Span[] {
  if (start >= end) return [];
  const middle = start + largestPowerOfTwoUpTo(end - start);
  return [{ start, end: middle }, ...subtreesOf({ start: middle, end })];
}

/** Walks from the root towards a leaf until `isFarEnough`. The siblings that it passed come lowest first. */
function descend(leaf: number, size: number, isFarEnough: (node: Span) => boolean) {
  const siblings: Span[] = [];
  let node = { start: 0, end: size };
  while (!isFarEnough(node)) {
    const middle = node.start + largestPowerOfTwoUpTo(node.end - node.start - 1);
    const left = { start: node.start, end: middle };
    const right = { start: middle, end: node.end };
    siblings.unshift(leaf < middle ? right : left);
    node = leaf < middle ? left : right;
  }
  return { node, siblings };
}

/** The nodes whose hashes prove that the leaf at `index`, from 0, is in a tree of `size` leaves. */
export function inclusionPath(index: number, size: number): Span[] {
  return descend(index, size, ({ start, end }) => end - start === 1).siblings;
}

/** The nodes whose hashes prove that a tree of `to` leaves extends one of `from`, which is at least 1. */
export function consistencyPath(from: number, to: number): Span[] {
  const { node, siblings } = descend(from - 1, to, ({ end }) => end === from);
  // A node that starts at 0 is the older tree's root, which the verifier has.
  return node.start === 0 ? siblings : [node, ...siblings];
}

export interface TreeHead {
  size: number;
  root: Buffer;
}

const isHash = (bytes: Buffer) => bytes.length === HASH_BYTES;
const isCount = (number: number) => Number.isSafeInteger(number) && number >= 0;

export function isIncluded(index: number, leaf: Buffer, tree: TreeHead, proof: readonly Buffer[]): boolean {
  if (!isCount(index) || !isCount(tree.size) || index >= tree.size) return false;
  const path = inclusionPath(index, tree.size);
  if (path.length !== proof.length || ![leaf, ...proof].every(isHash)) return false;
  const join = (below: Buffer, hash: Buffer, at: number) =>
    path[at]!.start > index ? nodeHash(below, hash) : nodeHash(hash, below);
  return proof.reduce(join, leaf).equals(tree.root);
}

/** False for an empty older tree, of which a proof says nothing. */
export function isConsistent(older: TreeHead, newer: TreeHead, proof: readonly Buffer[]): boolean {
  if (!isCount(older.size) || !isCount(newer.size) || older.size === 0 || older.size > newer.size)
    return false;
  const path = consistencyPath(older.size, newer.size);
  if (path.length !== proof.length || !proof.every(isHash)) return false;
  let [olderRoot, newerRoot] = [older.root, older.root];
  for (const [at, hash] of proof.entries()) {
    const { start, end } = path[at]!;
    if (end === older.size) [olderRoot, newerRoot] = [hash, hash];
    else if (start >= older.size) newerRoot = nodeHash(newerRoot, hash);
    else [olderRoot, newerRoot] = [nodeHash(hash, olderRoot), nodeHash(hash, newerRoot)];
  }
  return olderRoot.equals(older.root) && newerRoot.equals(newer.root);
}

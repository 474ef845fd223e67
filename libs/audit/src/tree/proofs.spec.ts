import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { SEED } from '@holdpoint/testing';
import fc from 'fast-check';
import { leafHash, rootOf } from './hash';
import { consistencyPath, inclusionPath, isConsistent, isIncluded } from './proofs';

const LEAVES = Array.from({ length: 70 }, (_, index) => leafHash(Buffer.from(String(index))));
const head = (size) => ({ size, root: rootOf(LEAVES.slice(0, size)) });
const hashes = (path) => path.map(({ start, end }) => rootOf(LEAVES.slice(start, end)));
const spoilt = (proof, at) => proof.with(at % proof.length, leafHash(Buffer.from('other')));
const pairs = fc
  .integer({ min: 1, max: 70 })
  .chain((size) => fc.tuple(fc.integer({ min: 1, max: size }), fc.constant(size)));

function byDefinition(leaves) {
  if (leaves.length === 1) return leaves[0];
  const hash = createHash('sha256');
  if (leaves.length === 0) return hash.digest();
  const split = 2 ** Math.floor(Math.log2(leaves.length - 1));
  return hash
    .update('\x01')
    .update(byDefinition(leaves.slice(0, split)))
    .update(byDefinition(leaves.slice(split)))
    .digest();
}

test("the root is RFC 6962's at every size", () => {
  for (let size = 0; size <= LEAVES.length; size++)
    expect(head(size).root).toEqual(byDefinition(LEAVES.slice(0, size)));
});

test('an inclusion proof holds for its own leaf and place, and for nothing else', () => {
  const property = fc.property(pairs, fc.nat(), ([position, size], at) => {
    const [index, tree] = [position - 1, head(size)];
    const proof = hashes(inclusionPath(index, size));
    expect(isIncluded(index, LEAVES[index], tree, proof)).toBe(true);
    expect(isIncluded(index + 1, LEAVES[index], tree, proof)).toBe(false);
    expect(isIncluded(index, LEAVES[index], tree, [...proof, tree.root])).toBe(false);
    if (size > 1) expect(isIncluded(index, LEAVES[index], tree, spoilt(proof, at))).toBe(false);
  });
  fc.assert(property, { seed: SEED });
});

test('a consistency proof holds for a prefix, and not for another history', () => {
  const property = fc.property(pairs, fc.nat(), ([from, to], at) => {
    const proof = hashes(consistencyPath(from, to));
    const forked = { size: from, root: rootOf(spoilt(LEAVES.slice(0, from), at)) };
    expect(isConsistent(head(from), head(to), proof)).toBe(true);
    expect(isConsistent(forked, head(to), proof)).toBe(false);
    if (from < to) expect(isConsistent(head(from), head(to), spoilt(proof, at))).toBe(false);
  });
  fc.assert(property, { seed: SEED });
});

const SPECS = process.env.HOLDPOINT_SPECS;

(SPECS ? test : test.skip)('the checker agrees with all 196 public vectors', () => {
  const vectors = (name) =>
    readFileSync(join(SPECS, `merkle-${name}.jsonl`), 'utf8')
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
  const bytes = (text) => Buffer.from(text ?? '', 'base64');
  const tree = (size, root) => ({ size, root: bytes(root) });
  const results = [
    ...vectors('inclusion').map((v) => [
      v,
      isIncluded(v.leafIdx, bytes(v.leafHash), tree(v.treeSize, v.root), (v.proof ?? []).map(bytes)),
    ]),
    ...vectors('consistency').map((v) => [
      v,
      isConsistent(tree(v.size1, v.root1), tree(v.size2, v.root2), (v.proof ?? []).map(bytes)),
    ]),
  ];
  expect(results).toHaveLength(196);
  expect(results.filter(([{ wantErr }, holds]) => holds === wantErr)).toEqual([]);
});

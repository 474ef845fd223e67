import { SEED } from '@holdpoint/testing';
import fc from 'fast-check';
import { Continuations } from '.';
import { Seal } from './seal';

const SECRET = 's'.repeat(32);
const delta = (text) => ({ type: 'text-delta', id: '1', delta: text });

test('any text comes back as it went', async () => {
  const seal = await Seal.of(SECRET, 'one');
  const comesBack = async (text, index) =>
    expect(await seal.open(index, await seal.close(index, delta(text)))).toEqual(delta(text));
  await fc.assert(fc.asyncProperty(fc.string({ unit: 'binary', size: 'medium' }), fc.nat(), comesBack), {
    seed: SEED,
  });
});

test('a chunk opens only with its secret, in its continuation and in its place', async () => {
  const sealed = await (await Seal.of(SECRET, 'one')).close(3, delta('Hi'));
  for (const [secret, id, index] of [
    ['t'.repeat(32), 'one', 3],
    [SECRET, 'two', 3],
    [SECRET, 'one', 4],
  ])
    await expect((await Seal.of(secret, id)).open(index, sealed)).rejects.toThrow('another secret');
});

test('sealed tokens show neither their length nor that they are the same', async () => {
  const seal = await Seal.of(SECRET, 'one');
  const sealed = await Promise.all(['a', 'a', ' extraordinarily'].map((text) => seal.close(0, delta(text))));
  expect([new Set(sealed).size, new Set(sealed.map(({ length }) => length)).size]).toEqual([3, 1]);
});

test.each([undefined, '', 'short', ' '.repeat(40)])('the secret %j is refused', (secret) => {
  expect(() => new Continuations(null, { secret })).toThrow('at least 32');
});

import { Script } from 'node:vm';
import { RULES } from './checker/check';
import { changesOf, mutated, PLANTS } from './plants';

describe('the planted bugs', () => {
  it('cover every rule', () => {
    expect(new Set(Object.values(PLANTS).map(({ rule }) => rule))).toEqual(new Set(Object.keys(RULES)));
  });

  it.each(Object.entries(PLANTS))('%s still fits the code', (_, plant) => {
    for (const change of changesOf(plant)) {
      const code = mutated(change);
      expect(code).toContain(change.to);
      expect(() => new Script(code)).not.toThrow();
    }
  });

  it('refuse to be planted in code that has moved on', () => {
    const plant = { ...PLANTS['second-claim']!, from: 'if (nothingLikeIt)' };
    expect(() => mutated(plant)).toThrow('0 times, not once');
  });
});

import { Capacity } from './capacity';

const MIB = 2 ** 20;
const refusedAs = (code) => expect.objectContaining({ code });

describe('capacity', () => {
  let capacity;
  beforeEach(() => (capacity = new Capacity()));

  /** As a request does, which leaves whether or not it is refused. */
  function enter(caller, bytes = 0, kind = 'request') {
    const share = capacity.enter(kind);
    try {
      share.assignTo(caller);
      share.holdBody(bytes);
      return share;
    } catch (error) {
      share.leave();
      throw error;
    }
  }
  const many = (length, make) => Array.from({ length }, make);

  it.each([
    ['requests', 2000, (caller) => enter(caller)],
    ['waits', 20_000, (caller) => enter(caller, 0, 'wait')],
    ['large bodies', 32, (caller) => enter(caller, MIB)],
  ])('gives one caller three quarters of the %s, and all of it again once they end', (_, size, take) => {
    for (let round = 0; round < 2; round++) {
      const places = many(size * 0.75, () => take('greedy'));
      expect(() => take('greedy')).toThrow(refusedAs('rate_limited'));
      places.push(...many(size * 0.25, () => take('other')));
      expect(() => take('third')).toThrow(refusedAs('unavailable'));
      for (const share of places) share.leave();
    }
  });

  it('weighs JSON by what it will take once parsed, and always has room for one body', async () => {
    const dense = Buffer.from('['.repeat(MIB));
    await enter('agent', MIB).holdJson(dense);
    await expect(enter('agent', MIB).holdJson(dense)).rejects.toEqual(refusedAs('rate_limited'));
  });

  it("works on one caller's large bodies in turn, refuses their fifth, and holds nobody else up", async () => {
    const [text, begun] = [Buffer.alloc(900_000, ' '), []];
    const places = many(4, () => enter('flooder'));
    const turns = places.map((share, index) => share.holdJson(text).then(() => begun.push(index)));
    await expect(enter('flooder').expectJson(text.length)).rejects.toEqual(refusedAs('rate_limited'));
    await enter('other').holdJson(text);

    for (const [index, share] of places.entries()) {
      await turns[index];
      expect(begun).toHaveLength(index + 1);
      share.leave();
    }
    await Promise.all(many(100, () => enter('flooder').holdJson(Buffer.alloc(500))));
  });

  it("counts a claim that waits among the waits, with its ask, and lets its caller's other bodies pass", async () => {
    const waitWith = async (bytes) => {
      const share = enter('agent');
      await share.holdJson(Buffer.alloc(bytes));
      try {
        share.becomeWait();
        return share;
      } catch (error) {
        share.leave();
        throw error;
      }
    };
    for (let round = 0; round < 2; round++) {
      const waits = [];
      for (let count = 0; count < 3000; count++) waits.push(await waitWith(4096));
      await expect(waitWith(MIB)).rejects.toEqual(refusedAs('rate_limited'));
      waits.push(...many(12_000, () => enter('agent', 0, 'wait')));
      await expect(waitWith(100)).rejects.toEqual(refusedAs('rate_limited'));
      for (const share of waits) share.leave();
    }
  });

  it('counts a growing body once, and lets a small one pass when no large one fits', () => {
    const share = enter('agent', MIB);
    for (const size of [8, 16, 24]) share.holdBody(size * MIB);
    enter('other', 8 * MIB);
    expect(() => enter('person', 20_000)).toThrow(refusedAs('unavailable'));
    expect(() => enter('person', 1000)).not.toThrow();
  });
});

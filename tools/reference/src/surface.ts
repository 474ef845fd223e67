// What others may depend on, as a list of things, each with its facts.

/**
 * A fact is a promise, which may be added and never taken back, unless it starts with one of these:
 * `needs` limits what a caller may send, and `gives` is a type that a reader must handle. For both it is the
 * other way round.
 */
const BURDEN = /^(needs|gives) /;
const BOUND = /^(needs (min|max)\w*) (\S+)$/;

export class Surface {
  private readonly things = new Map<string, Set<string>>();

  /** One thing a line, with a tab before each fact. */
  static parse(text: string): Surface {
    const surface = new Surface();
    for (const line of text.split('\n').filter((each) => each && !each.startsWith('#'))) {
      const [thing = '', ...facts] = line.split('\t');
      surface.add(thing, ...facts);
    }
    return surface;
  }

  add(thing: string, ...facts: (string | false | undefined)[]): void {
    const known = this.things.get(thing) ?? new Set();
    for (const fact of facts) if (fact) known.add(fact);
    this.things.set(thing, known);
  }

  toString(): string {
    const lines = [...this.things].map(([thing, facts]) => [thing, ...[...facts].sort()].join('\t'));
    return `${lines.sort().join('\n')}\n`;
  }

  /** Each way in which something that worked with `earlier` may not work with this. */
  breaks(earlier: Surface): string[] {
    return [...earlier.things].flatMap(([thing, before]) => {
      const now = this.things.get(thing);
      if (!now) return [`${thing}: removed`];
      const lost = [...before].filter((fact) => !now.has(fact) && !BURDEN.test(fact));
      const added = [...now].filter((fact) => !before.has(fact) && BURDEN.test(fact));
      return [
        ...lost.map((fact) => `${thing}: lost "${fact}"`),
        ...added.filter((fact) => !loosens(fact, before)).map((fact) => `${thing}: now ${fact}`),
      ];
    });
  }
}

function loosens(fact: string, before: Set<string>): boolean {
  const [, kind, side, bound] = BOUND.exec(fact) ?? [];
  return [...before].some((old) => {
    const [, oldKind, , oldBound] = BOUND.exec(old) ?? [];
    if (!kind || kind !== oldKind) return false;
    return side === 'max' ? Number(bound) > Number(oldBound) : Number(bound) < Number(oldBound);
  });
}

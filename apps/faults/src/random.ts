import { hash } from 'node:crypto';

/** Choices that depend on a name alone. Each actor forks its own, so timing changes no one's choices. */
export class Random {
  private draws = 0;

  constructor(private readonly name: string) {}

  fork(name: string | number): Random {
    return new Random(`${this.name}/${name}`);
  }

  /** A whole number, with both ends included. */
  between(least: number, most: number): number {
    const fraction = this.draw().readUInt32BE() / 2 ** 32;
    return least + Math.floor(fraction * (most - least + 1));
  }

  chance(percent: number): boolean {
    return this.between(1, 100) <= percent;
  }

  pick<T>(items: readonly T[]): T {
    return items[this.between(0, items.length - 1)]!;
  }

  weighted<T extends string>(weights: Record<T, number>): T {
    return this.pick(Object.keys(weights).flatMap((key) => Array<T>(weights[key as T]).fill(key as T)));
  }

  shuffled<T>(items: readonly T[]): T[] {
    const left = [...items];
    return items.flatMap(() => left.splice(this.between(0, left.length - 1), 1));
  }

  /** Up to 42 letters and digits. */
  word(length: number): string {
    return this.draw().toString('base64').replace(/[+/=]/g, '0').slice(0, length);
  }

  private draw(): Buffer {
    return hash('sha256', `${this.name}#${this.draws++}`, 'buffer');
  }
}

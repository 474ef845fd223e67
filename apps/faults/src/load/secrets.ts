import type { Random } from '../random';

/** Harmless, and sent beside the secrets. Wherever a call's text is kept, a search must find it. */
export const CANARY = 'canary-build';

/** Makes secrets that all differ and all hold one marker, so that a single search finds any of them. */
export class Secrets {
  readonly marker: string;

  constructor(random: Random) {
    this.marker = random.word(12);
  }

  value(random: Random): string {
    return `${random.word(9)}7Qx${this.marker}${random.word(12)}`;
  }

  /** Text with a secret in it, in one of the forms that masking promises to find. */
  text(random: Random): string {
    const secret = this.value(random);
    return random.pick([
      `--password=${secret}`,
      `ghp_${secret}`,
      `postgres://app:${secret}@db.example.com/app`,
      `API_TOKEN=${secret}`,
    ]);
  }
}

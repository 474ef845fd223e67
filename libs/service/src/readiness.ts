import { withinMs } from '@holdpoint/bus';

const CHECK_LIMIT_MS = 2000;

/** What `/readyz` asks. */
export class Readiness {
  private readonly checks: { name: string; check: () => Promise<unknown> }[] = [];

  /** The check throws when the service cannot do its job. Only its name is shown, since anyone may ask. */
  add(name: string, check: () => Promise<unknown>): void {
    this.checks.push({ name, check });
  }

  /** The names of the checks that throw or are late. */
  async failing(): Promise<string[]> {
    const results = await Promise.all(
      this.checks.map(async ({ name, check }) => ((await passes(check)) ? [] : [name])),
    );
    return results.flat();
  }
}

async function passes(check: () => Promise<unknown>): Promise<boolean> {
  try {
    return await withinMs(CHECK_LIMIT_MS, check());
  } catch {
    return false;
  }
}

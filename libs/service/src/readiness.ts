import { withinMs } from '@holdpoint/bus';

const CHECK_LIMIT_MS = 2000;

/** What `/readyz` asks. */
export class Readiness {
  private readonly checks: { name: string; check: () => Promise<unknown> }[] = [];
  private checking: Promise<string[]> | undefined;

  /** The check throws when the service cannot do its job. Only its name is shown, since anyone may ask. */
  add(name: string, check: () => Promise<unknown>): void {
    this.checks.push({ name, check });
  }

  /** The names of the checks that throw or are late. Those who ask at once share one round of checks. */
  failing(): Promise<string[]> {
    return (this.checking ??= this.checkAll().finally(() => (this.checking = undefined)));
  }

  private async checkAll(): Promise<string[]> {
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

// The two things to show: that the product breaks no rule, and that a planted bug breaks the right one.
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { HOLDPOINT_BIN } from '@holdpoint/testing';
import { isClean, RULES, type Violations } from './checker/check';
import { shortfallsOf } from './checker/coverage';
import { WAKE_WITHIN_MS } from './checker/gate-rules';
import { PLATFORMS } from './cluster/outside';
import { missedFaults, planFaults } from './faults/plan';
import { plantIn, PLANTS } from './plants';
import { Random } from './random';
import { listed, summaryOf, type Totals } from './report';
import { type Findings, run } from './run';

export interface Trial {
  seed: number;
  seconds: number;
  rush?: number;
  signal: AbortSignal;
}

const print = (lines: string[]) => lines.forEach((line) => console.log(line));

export function trySeed({ seed, seconds, rush, signal }: Trial, totals: Totals): Promise<boolean> {
  console.log(`Seed ${seed}, ${seconds} s of load`);
  return inFolder(
    `--seed ${seed} --seconds ${seconds}${rush ? ` --rush ${rush}` : ''}`,
    signal,
    async (folder) => {
      const random = new Random(String(seed));
      const faults = planFaults(random.fork('faults'), seconds);
      const command = HOLDPOINT_BIN;
      const result = await run({
        random,
        seconds,
        rush,
        faults,
        platforms: PLATFORMS,
        command,
        folder,
        signal,
      });
      totals.add(result);
      const shortfalls = [...shortfallsOf(result.evidence, seconds), ...missedFaults(faults, result.faults)];
      print(summaryOf(result));
      if (result.surprises.length > 0) print(['  Besides the rules:', ...listed(result.surprises)]);
      if (shortfalls.length > 0) print(['  Too little happened to count as a pass:', ...listed(shortfalls)]);
      const hasPassed = isClean(result.violations) && result.surprises.length + shortfalls.length === 0;
      return { result, hasPassed };
    },
  );
}

export function tryPlant({ seed, seconds, signal }: Trial, name: string): Promise<boolean> {
  const plant = PLANTS[name]!;
  const { rule, reports, faults = [], platforms = [] } = plant;
  console.log(`Planted ${name}: ${plant.bug}`);
  return inFolder(`--plant ${name} --seed ${seed} --seconds ${seconds}`, signal, async (folder) => {
    const caughtIn = (violations: Violations) => violations[rule].filter((line) => reports.test(line));
    const result = await run({
      ...{ seconds, faults, platforms, folder, signal },
      random: new Random(String(seed)),
      command: plantIn(join(folder, 'product'), plant),
      finishWithinMs: WAKE_WITHIN_MS + 2000,
      // Secrets are searched for once, at the end, so there is nothing to wait for.
      isConclusive: (violations) => rule === 'secrets' || caughtIn(violations).length > 0,
    });
    const caught = caughtIn(result.violations);
    if (caught[0]) print([`  Caught by "${RULES[rule]}" (${caught.length} found):`, `    ${caught[0]}`]);
    else print([`  NOT CAUGHT by "${RULES[rule]}"`, ...summaryOf(result)]);
    return { result, hasPassed: caught.length > 0 };
  });
}

/** Gives the work a folder, which is kept only if it fails. An error ends all trials, since the next would meet it too. */
async function inFolder(
  flags: string,
  signal: AbortSignal,
  work: (folder: string) => Promise<{ result: Findings; hasPassed: boolean }>,
): Promise<boolean> {
  const folder = mkdtempSync(join(tmpdir(), 'holdpoint-faults-'));
  let hasPassed = false;
  try {
    const ended = await work(folder);
    hasPassed = ended.hasPassed;
    if (!hasPassed) writeFileSync(join(folder, 'run.json'), JSON.stringify(ended.result, null, 1));
    return hasPassed;
  } finally {
    if (hasPassed || signal.aborted) rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
    else print([`  FAILED. The evidence is in ${folder}`, `  To run it again: npm run faults -- ${flags}`]);
  }
}

// `npm run faults`. docs/verify/faults.md describes it.
import { Command, InvalidArgumentError, Option } from 'commander';
import { PLANTS } from './plants';
import { Totals } from './report';
import { tryPlant, trySeed } from './trials';

const SECONDS = { seed: 60, plant: 5 };
const INTERRUPTED = 130;

interface Flags {
  seed: number;
  seeds: number;
  seconds?: number;
  rush?: number;
  plant?: string;
}

const upTo = (most: number) => (text: string) => {
  if (/^[1-9]\d*$/.test(text) && Number(text) <= most) return Number(text);
  throw new InvalidArgumentError(`It must be a whole number from 1 to ${most}.`);
};

const program = new Command('npm run faults --')
  .description('Runs Holdpoint under load and faults, on loopback, and checks that it kept its promises.')
  .option('--seed <number>', 'the first seed', upTo(1e9), 1)
  .option('--seeds <count>', 'how many seeds to run, one after another', upTo(1000), 1)
  .option(
    '--seconds <count>',
    `of load in each run (default: ${SECONDS.seed}, or ${SECONDS.plant} with --plant)`,
    upTo(600),
  )
  .option('--rush <runners>', 'add so many runners that never rest, for a long run', upTo(500))
  .addOption(
    new Option('--plant <bug>', 'run a copy with this bug in it, and pass only if the checker catches it')
      .choices(['all', ...Object.keys(PLANTS)])
      .conflicts(['seeds', 'rush']),
  );

async function trySeeds({ seed: first, seeds, seconds = SECONDS.seed, rush }: Flags, signal: AbortSignal) {
  const [totals, failed] = [new Totals(), [] as number[]];
  for (let seed = first; seed < first + seeds; seed++)
    if (!(await trySeed({ seed, seconds, rush, signal }, totals))) failed.push(seed);
  const verdict = failed.length > 0 ? `FAILED with seed ${failed.join(', ')}` : 'no violation';
  console.log(['', ...totals.tables, '', `${totals.headline}: ${verdict}.`].join('\n'));
  return failed.length === 0;
}

async function tryPlants({ seed, plant, seconds = SECONDS.plant }: Flags, signal: AbortSignal) {
  const names = Object.keys(PLANTS).filter((name) => plant === 'all' || plant === name);
  let caught = 0;
  for (const name of names) if (await tryPlant({ seed, seconds, signal }, name)) caught++;
  console.log(`\nCaught ${caught} of ${names.length} planted bugs.`);
  return caught === names.length;
}

const flags = program.parse().opts<Flags>();
const interruption = new AbortController();
// Not `once`: npm passes on the Ctrl-C that the terminal has already sent.
for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(name, () => interruption.abort());

// It exits rather than winds down, because an interrupted run leaves its timers behind.
(flags.plant ? tryPlants : trySeeds)(flags, interruption.signal).then(
  (hasPassed) => process.exit(hasPassed ? 0 : 1),
  (error: unknown) => {
    if (interruption.signal.aborted) process.exit(INTERRUPTED);
    console.error(error);
    process.exit(1);
  },
);

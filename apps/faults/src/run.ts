// One run: start, load and faults together, heal, gather the evidence, check it.
import { setTimeout as delay } from 'node:timers/promises';
import { Holdpoint } from '@holdpoint/client';
import { eventually, type ModelReply, smallDisk } from '@holdpoint/testing';
import { check, checkAudit, isClean, type Violations } from './checker/check';
import { Cluster } from './cluster/cluster';
import { type Platform, startOutside } from './cluster/outside';
import { Collector } from './collector';
import type { Evidence } from './evidence';
import { Injector, type StruckFault } from './faults/injector';
import type { Fault } from './faults/plan';
import { assembleCast } from './load/cast';
import { Load } from './load/load';
import { Recorder } from './load/recorder';
import { Secrets } from './load/secrets';
import type { Random } from './random';
import { BrokerSearch, searchEverywhere } from './search';

const RUNNERS_FINISH_WITHIN_MS = 60_000;
/** For cards, timers, webhooks, the broker and the checkpoint. */
const CATCH_UP_WITHIN_MS = 60_000;
const LOOK_EVERY_MS = 1000;
/** Beyond twice the load's own time, which faults that take turns may stretch. */
const GIVE_UP_AFTER_MS = 6 * 60_000;
const REVIEWS_A_SECOND = 20;
const DISK_MEGABYTES = { atFirst: 256, aSecond: 4 };

export interface RunOptions {
  random: Random;
  seconds: number;
  rush?: number;
  faults: Fault[];
  platforms: Platform[];
  /** The `holdpoint` program to run. */
  command: string;
  /** Empty, and the run's own. */
  folder: string;
  signal: AbortSignal;
  /** How long the runners have to finish after healing. */
  finishWithinMs?: number;
  /** Ends the wait for the cluster to catch up. By default, when no rule is broken. */
  isConclusive?: (violations: Violations) => boolean;
}

export interface Findings {
  evidence: Evidence;
  violations: Violations;
  faults: StruckFault[];
  /** Wrong, though no rule is about them: a crash, a 500, a chat call that its platform would refuse. */
  surprises: string[];
  tookMs: Record<'start' | 'load' | 'healing' | 'checking', number>;
}

/** However it ends, it has stopped everything that it started. */
export async function run(options: RunOptions): Promise<Findings> {
  const { seconds, folder, command, platforms, signal } = options;
  const isFilled = options.faults.some(({ kind }) => kind === 'fill the disk');
  const disk = isFilled
    ? await smallDisk(folder, DISK_MEGABYTES.atFirst + seconds * DISK_MEGABYTES.aSecond)
    : undefined;
  const cluster = new Cluster(folder, command, await startOutside(platforms), disk);
  const limitMs = 2 * seconds * 1000 + GIVE_UP_AFTER_MS;
  const ended = new AbortController();
  const givenUp = delay(limitMs, undefined, { signal: AbortSignal.any([signal, ended.signal]) }).then(() => {
    throw new Error(`The run did not end within ${limitMs / 1000} s.`);
  });
  try {
    return await Promise.race([perform(cluster, options, ended.signal), givenUp]);
  } finally {
    ended.abort();
    await cluster.stop();
  }
}

async function perform(cluster: Cluster, options: RunOptions, ended: AbortSignal): Promise<Findings> {
  const { random, seconds, finishWithinMs = RUNNERS_FINISH_WITHIN_MS, isConclusive = isClean } = options;
  const lap = stopwatch();
  await cluster.start();
  const admin = new Holdpoint({ url: cluster.urls[0], token: cluster.adminToken });
  const [recorder, secrets] = [new Recorder(cluster.urls), new Secrets(random.fork('secrets'))];
  const stage = { recorder, secrets, cast: await assembleCast(admin, cluster.outside) };
  cluster.outside.model.reply(...modelReplies(random.fork('model'), seconds * REVIEWS_A_SECOND));
  const start = lap();

  const broker = new BrokerSearch(cluster, secrets.marker);
  void broker.keepLooking(ended);
  const injector = new Injector(cluster, stage, admin, random.fork('chat faults'), () => broker.look());
  const load = new Load(stage, cluster.adminToken, cluster.pruner, random.fork('load'), options.rush);
  ended.addEventListener('abort', () => [load.close(), recorder.end()]);
  const running = load.run();
  await Promise.race([running, Promise.all([injector.run(options.faults), delay(seconds * 1000)])]);
  load.close();
  const loaded = lap();

  await cluster.ready();
  await Promise.race([running, delay(finishWithinMs, undefined, { ref: false })]);
  recorder.end();
  await running;
  const collector = new Collector(cluster, stage, admin, load.checkpoints);
  const caughtUp = await untilCaughtUp(collector, isConclusive);
  const healing = lap();

  await broker.look();
  const searches = [broker.result, ...(await searchEverywhere(cluster, secrets.marker))];
  const evidence = { ...caughtUp.evidence, searches, listed: await collector.listGates() };
  const refusedCalls = cluster.outside.chats.flatMap(({ platform, violations }) =>
    violations.map((what) => `${platform} would refuse a call: ${what}`),
  );
  return {
    evidence,
    violations: await check(evidence, caughtUp.audit),
    faults: injector.struck,
    surprises: [...cluster.crashes, ...recorder.surprises, ...refusedCalls],
    tookMs: { start, load: loaded, healing, checking: lap() },
  };
}

/** Some rules promise only that a thing comes true in the end. No other violation goes away by waiting. */
async function untilCaughtUp(collector: Collector, isConclusive: (violations: Violations) => boolean) {
  for (let restedMs = 0; ;) {
    const evidence = await eventually(() => collector.collect());
    const lap = stopwatch();
    const violations = await check(evidence, []);
    // The proxies and the fakes are in this process, so the cluster stands still while it checks.
    const restMs = Math.max(LOOK_EVERY_MS, 2 * lap());
    const audit = isClean(violations) ? await checkAudit(evidence) : undefined;
    if (isConclusive({ ...violations, audit: audit ?? [] }) || restedMs >= CATCH_UP_WITHIN_MS)
      return { evidence, audit };
    await delay(restMs);
    restedMs += restMs;
  }
}

const modelReplies = (random: Random, length: number) =>
  Array.from({ length }, () =>
    random.pick<ModelReply>([
      { verdict: 'approve' },
      { verdict: 'approve' },
      { verdict: 'deny' },
      { verdict: 'escalate' },
      { text: 'Not the JSON that was asked for.' },
    ]),
  );

function stopwatch(): () => number {
  let lastMs = performance.now();
  return () => {
    const fromMs = lastMs;
    return (lastMs = performance.now()) - fromMs;
  };
}

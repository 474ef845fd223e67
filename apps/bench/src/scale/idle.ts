import { setTimeout as sleep } from 'node:timers/promises';
import type { Installation } from '../installation';

const SETTLE_MS = 30_000;
const WATCH_MS = 30_000;

export async function benchIdle(installation: Installation): Promise<void> {
  await installation.open();
  await sleep(SETTLE_MS);
  const before = installation.usage();
  await sleep(WATCH_MS);
  const { cpuMs, megabytes } = installation.usage();
  console.log(
    `Idle: ${megabytes} MB, and ${(((cpuMs - before.cpuMs) / WATCH_MS) * 100).toFixed(1)}% of a core`,
  );
}

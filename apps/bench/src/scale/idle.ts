import { setTimeout as sleep } from 'node:timers/promises';
import { streamName } from '@holdpoint/contracts';
import { eventually } from '@holdpoint/testing';
import type { Installation } from '../installation';

const WATCH_MS = 30_000;
const WORKSPACES = 300;

export async function benchIdle(installation: Installation): Promise<void> {
  await installation.open();
  await watch(installation, 'Idle', 30_000);
}

/** It settles for longer, so that audit-service is comparing the logs again. */
export async function benchWorkspaces(installation: Installation): Promise<void> {
  const names = Array.from({ length: WORKSPACES - 1 }, (_, index) => `team-${index}`);
  await installation.addWorkspaces(names);
  await installation.withServers(async ({ broker }) => {
    for (const name of names) {
      await eventually(async () => {
        const { state } = await broker.streams.info(streamName(name));
        if (state.last_seq === 0 || state.consumer_count === 0) throw new Error(`${name} is not served yet.`);
      });
    }
  });
  await watch(installation, `${WORKSPACES} idle workspaces`, 60_000);
}

async function watch(installation: Installation, title: string, settleMs: number): Promise<void> {
  await sleep(settleMs);
  const before = installation.usage();
  await sleep(WATCH_MS);
  const after = installation.usage();
  const share = (of: 'cpuMs' | 'serversCpuMs') =>
    `${(((after[of] - before[of]) / WATCH_MS) * 100).toFixed(1)}%`;
  console.log(
    `${title}: ${after.megabytes} MB, and ${share('cpuMs')} of a core. Postgres and NATS take ${share('serversCpuMs')} more.`,
  );
}

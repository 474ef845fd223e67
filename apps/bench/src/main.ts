// Usage: npm run bench -- [NAME…]
import { withTestServers } from '@holdpoint/testing';
import { benchCycles } from './cycles';
import { Installation } from './installation';
import { machine, machineLoad } from './measure';
import { benchDeadlines } from './scale/deadlines';
import { benchDisk, DISK_SETTINGS } from './scale/disk';
import { benchFlood } from './scale/flood';
import { benchHistory } from './scale/history';
import { benchIdle, benchWorkspaces } from './scale/idle';
import { benchPruning } from './scale/pruning';
import { benchSearch } from './scale/search';
import { benchWaiters } from './scale/waiters';

const BENCHMARKS = new Map([
  ['cycles', benchCycles],
  ['history', benchHistory],
  ['search', benchSearch],
  ['pruning', benchPruning],
  ['waiters', benchWaiters],
  ['deadlines', benchDeadlines],
  ['disk', benchDisk],
  ['flood', benchFlood],
  ['idle', benchIdle],
  ['workspaces', benchWorkspaces],
]);

async function main(names: string[]): Promise<void> {
  if (!names.every((name) => BENCHMARKS.has(name))) {
    console.error(`Choose from: ${[...BENCHMARKS.keys()].join(', ')}.`);
    process.exitCode = 64;
    return;
  }
  console.log(machine());
  for (const name of names.length > 0 ? names : ['cycles']) {
    console.log(`\n== ${name} (${machineLoad()})`);
    await withTestServers(() =>
      Installation.with(BENCHMARKS.get(name)!, name === 'disk' ? DISK_SETTINGS : {}),
    );
  }
}

void main(process.argv.slice(2));

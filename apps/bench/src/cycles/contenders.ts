import { execFileSync, fork } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Installation } from '../installation';
import { type Cycle, type Round, type RoundResult, runRound } from './round';

const PEERS = join(__dirname, '../../../../../apps/bench/peers');

export interface Contender {
  name: string;
  run(round: Round): Promise<RoundResult>;
  stop?(): void;
}

/** Open, wait, decide, wake and claim, over HTTP. Its time runs until the consumers have drained. */
export function holdpoint(installation: Installation, drained: () => Promise<void>): Contender {
  const cycle: Cycle = async (key, ask, think) => {
    const { id } = await installation.open({ ask }, key);
    const decide = async () => {
      await think();
      const decidedAtMs = performance.now();
      await installation.approve(id);
      return decidedAtMs;
    };
    const waitAndClaim = async () => {
      const woken = await installation.send('agent', 'GET', `/v1/gates/${id}?wait=30`);
      const wokeAtMs = performance.now();
      if (woken.status !== 'approved') throw new Error(`The runner woke to a gate that is ${woken.status}.`);
      await installation.send('agent', 'POST', `/v1/gates/${id}/claim`, { claimKey: key, ask });
      return wokeAtMs;
    };
    const [wokeAtMs, decidedAtMs] = await Promise.all([waitAndClaim(), decide()]);
    return wokeAtMs - decidedAtMs;
  };
  return {
    name: 'Holdpoint',
    async run(round) {
      const startedAtMs = performance.now();
      const { wakeMs } = await runRound(cycle, round);
      await drained();
      return { elapsedMs: performance.now() - startedAtMs, wakeMs };
    },
  };
}

export async function peer(name: 'DBOS' | 'LangGraph', databaseUrl: string): Promise<Contender> {
  if (!existsSync(join(PEERS, 'node_modules')))
    execFileSync('npm', ['ci', '--ignore-scripts', '--no-audit', '--no-fund'], {
      cwd: PEERS,
      stdio: 'inherit',
    });
  const child = fork(join(__dirname, 'peer.js'), [join(PEERS, `${name.toLowerCase()}.js`)], {
    env: { DATABASE_URL: databaseUrl },
  });
  const exited = new AbortController();
  child.once('exit', (code) => exited.abort(new Error(`${name} exited with ${code}.`)));
  const answer = async () => (await once(child, 'message', { signal: exited.signal }))[0] as RoundResult;
  await answer();
  return {
    name,
    run(round) {
      child.send(round);
      return answer();
    },
    stop: () => child.kill(),
  };
}

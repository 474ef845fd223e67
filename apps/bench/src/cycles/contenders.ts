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

type Drained = () => Promise<void>;

/** Four requests: open, wait, decide and claim. */
export function holdpoint(installation: Installation, drained: Drained): Contender {
  return ours('Holdpoint', drained, async (key, ask, think) => {
    const { id } = await installation.open({ ask }, key);
    const waitAndClaim = async () => {
      const woken = await installation.send('agent', 'GET', `/v1/gates/${id}?wait=30`);
      const wokeAtMs = performance.now();
      if (woken.status !== 'approved') throw new Error(`The runner woke to a gate that is ${woken.status}.`);
      await installation.send('agent', 'POST', `/v1/gates/${id}/claim`, { claimKey: key, ask });
      return wokeAtMs;
    };
    const [wokeAtMs, decidedAtMs] = await Promise.all([waitAndClaim(), decide(installation, id, think)]);
    return wokeAtMs - decidedAtMs;
  });
}

/** The same cycle in the SDK's three requests: its wait is the claim. The runner wakes with the approval claimed. */
export function holdpointSdk(installation: Installation, drained: Drained): Contender {
  return ours("Holdpoint, the SDK's requests", drained, async (key, ask, think) => {
    const { id } = await installation.open({ ask, claimKey: key }, key);
    const claim = async () => {
      await installation.send('agent', 'POST', `/v1/gates/${id}/claim?wait=25`, { claimKey: key, ask });
      return performance.now();
    };
    const [wokeAtMs, decidedAtMs] = await Promise.all([claim(), decide(installation, id, think)]);
    return wokeAtMs - decidedAtMs;
  });
}

/** The SDK itself, which also reports the outcome. The runner wakes when its action starts. */
export function holdpointGuard(installation: Installation, drained: Drained): Contender {
  const agent = installation.clientOf(installation.credentials.agentToken);
  return ours('Holdpoint, guard()', drained, async (key, ask, think) => {
    let deciding: Promise<number> | undefined;
    const wokeAtMs = await agent.guard(ask, () => performance.now(), {
      task: { key },
      onPending: ({ id }) => void (deciding ??= decide(installation, id, think)),
    });
    if (!deciding) throw new Error('The call waited for nobody.');
    return wokeAtMs - (await deciding);
  });
}

/** Resolves to when the decision was sent. */
async function decide(installation: Installation, id: string, think: () => Promise<void>): Promise<number> {
  await think();
  const decidedAtMs = performance.now();
  await installation.approve(id);
  return decidedAtMs;
}

/** Its time runs until the consumers have drained. */
function ours(name: string, drained: Drained, cycle: Cycle): Contender {
  return {
    name,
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

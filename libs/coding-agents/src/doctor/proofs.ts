// The checks that run the hook itself. Each returns what it saw, or throws what is wrong.
import { execFile } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { homedir, tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import type { Holdpoint } from '@holdpoint/client';
import { freePort } from '@holdpoint/launcher';
import { hookCommand } from '../setup/hook-command';
import type { HookVerdict, Installer } from '../setup/installer';

const LOOK_EVERY_MS = 250;
const PATIENCE_MS = 45_000;

type Trial = HookVerdict & { ms: number };

/** Runs a hook as the agent would, but from the root folder and with no PATH, neither of which it may need. */
function tryHook(installer: Installer, command: string, input: string): Promise<Trial> {
  const startedMs = performance.now();
  const args = ['-c', installer.guarding(command)];
  const options = { cwd: '/', env: { ...process.env, HOME: homedir(), PATH: '' }, timeout: PATIENCE_MS };
  return new Promise((resolve) => {
    const child = execFile('/bin/sh', args, options, (_error, stdout, stderr) => {
      const none: HookVerdict = { decision: 'none', reason: stderr.trim() || 'It gave no answer.' };
      resolve({ ...(installer.verdictIn(stdout) ?? none), ms: Math.round(performance.now() - startedMs) });
    });
    child.stdin?.on('error', () => undefined).end(input);
  });
}

const readingCall = (installer: Installer, sessionId: string) =>
  JSON.stringify(
    installer.readingCall({ sessionId, cwd: '/holdpoint-doctor', file: '/holdpoint-doctor/check' }),
  );

/** Nothing is read: no tool stands behind the hook. Where policy wants a person, the gate is withdrawn at once. */
export async function reachesServer(
  installer: Installer,
  command: string,
  agent: Holdpoint,
): Promise<string> {
  const taskKey = `doctor-${randomUUID()}`;
  const gateOf = async () => (await agent.listGates({ taskKey })).items[0];
  const running = tryHook(installer, command, readingCall(installer, taskKey));
  let trial: Trial | null;
  while (!(trial = await Promise.race([running, delay(LOOK_EVERY_MS, null)]))) {
    const gate = await gateOf();
    if (gate?.status === 'pending') await agent.withdrawGate(gate.id, { note: 'It was only a check.' });
  }

  const gate = await gateOf();
  if (!gate) throw new Error(`The hook opened no gate. ${trial.reason}`);
  if (gate.claim)
    await agent.reportOutcome(gate.id, { result: 'succeeded', summary: 'A check. Nothing was read.' });
  await agent.endTask(gate.task.id);
  if (trial.decision !== (gate.claim ? 'allow' : 'deny')) {
    throw new Error(
      `The hook answered "${trial.decision}" on a gate that is ${gate.status}. ${trial.reason}`,
    );
  }
  return gate.claim
    ? `A read was ruled on, logged and allowed in ${trial.ms} ms.`
    : 'A read reached the server, whose policy does not allow it unasked, and was denied.';
}

/** The real server is left running: a copy of the hook is pointed at a port where nothing listens. */
export async function blocksWithoutServer(installer: Installer, codingAgent: string): Promise<string> {
  const folder = await mkdtemp(join(tmpdir(), 'holdpoint-doctor-'));
  try {
    const url = `http://127.0.0.1:${await freePort()}`;
    const file = join(folder, 'credentials.json');
    await writeFile(file, JSON.stringify({ url, agentToken: 'none' }));
    const command = hookCommand(codingAgent, file);
    const { decision, reason } = await tryHook(installer, command, readingCall(installer, 'doctor'));
    // A deny for any other reason would prove nothing.
    if (decision === 'deny' && reason.includes(url)) return 'With the server down, the hook denies.';
    throw new Error(`With the server down the hook answered "${decision}". ${reason}`);
  } finally {
    await rm(folder, { recursive: true });
  }
}

export async function blocksGarbage(installer: Installer, command: string): Promise<string> {
  const { decision, reason } = await tryHook(installer, command, 'garbage');
  if (decision === 'deny') return 'Given input that it cannot read, the hook denies.';
  throw new Error(`Given garbage the hook answered "${decision}". ${reason}`);
}

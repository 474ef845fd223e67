import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cleanEnvironment, eventually, HOLDPOINT_BIN } from '@holdpoint/testing';

/** `holdpoint demo`, once its six gates are open. */
export async function startDemo(app) {
  const child = spawn(process.execPath, [HOLDPOINT_BIN, 'demo', '--data', app.stack.folder], {
    env: cleanEnvironment(),
  });
  let [printed, asides] = ['', ''];
  child.stdout.on('data', (chunk) => (printed += chunk));
  child.stderr.on('data', (chunk) => (asides += chunk));
  const ended = once(child, 'close').then(([status]) => ({ status, printed }));
  await eventually(() => expect(asides).toContain('Decide them at'));
  const { items } = await app.admin.listGates({ status: 'pending', agent: 'default' });
  return {
    gates: Object.fromEntries(items.map((gate) => [gate.kind, gate])),
    ended,
    interrupt: () => child.kill('SIGINT'),
  };
}

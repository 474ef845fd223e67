import { randomUUID } from 'node:crypto';
import { type Gate, GateError, type Holdpoint } from '@holdpoint/client';
import { decisionDetails, faint, field, idOf, indented, line, standing, strong } from '@holdpoint/console';
import type { Command } from 'commander';
import { connect, type Output, outputOf } from '../frame';
import { type Scene, scenesWith } from './scenes';
import { screenshot } from './screenshot';

const LEASE_SECONDS = 30;
const INTERRUPTED = 130;

export async function runDemo(cli: Command): Promise<void> {
  const [client, output] = [await connect(cli, 'agentToken'), outputOf(cli)];
  const upload = async (when: 'before' | 'after') => (await client.uploadImage(screenshot(when))).id;
  const scenes = scenesWith({ before: await upload('before'), after: await upload('after') });
  const interrupt = new AbortController();
  for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => interrupt.abort());

  const run = randomUUID().slice(0, 8);
  const titles = [...new Set(scenes.map(({ title }) => title))];
  const taskIds = new Set<string>();
  const played: Promise<unknown>[] = [];
  const failures: unknown[] = [];
  for (const scene of scenes) {
    const key = `demo-${run}-${titles.indexOf(scene.title) + 1}`;
    // One is open before the next is asked, so that they are always listed in the same order.
    await new Promise<void>((opened) => {
      let isOpen = false;
      const onPending = (gate: Gate) => {
        if (!isOpen)
          output.aside({ state: 'pending', gate }, [
            line(idOf(gate), '  ', faint(`${gate.kind.replace('_', ' ')}: `), scene.intent),
          ]);
        isOpen = true;
        taskIds.add(gate.task.id);
        opened();
      };
      const playing = play(client, scene, { key, signal: interrupt.signal, onPending }).then(
        (gate) => {
          taskIds.add(gate.task.id);
          report(output, gate);
        },
        (error: unknown) => {
          if (!interrupt.signal.aborted) failures.push(error);
          interrupt.abort();
        },
      );
      played.push(playing.finally(opened));
    });
  }
  if (!interrupt.signal.aborted) {
    output.aside({ state: 'waiting', url: client.url }, [
      [],
      line(
        'Decide them at ',
        strong(client.url),
        ' (`holdpoint open` signs you in), or with `holdpoint follow`.',
      ),
      faint('What each runner gets back is printed here. Nothing is run, and Ctrl-C withdraws the rest.'),
    ]);
  }

  await Promise.all(played);
  await Promise.allSettled([...taskIds].map((id) => client.endTask(id)));
  if (failures.length > 0) throw failures[0];
  if (interrupt.signal.aborted) process.exitCode = INTERRUPTED;
}

/** Asks and waits. What can be claimed is claimed, with an action that does nothing. */
async function play(
  client: Holdpoint,
  { title, intent, ask }: Scene,
  { key, ...waiting }: { key: string; signal: AbortSignal; onPending: (gate: Gate) => void },
): Promise<Gate> {
  const options = { ...waiting, task: { key, title }, turn: 'turn-1', intent, leaseSeconds: LEASE_SECONDS };
  try {
    if (ask.kind !== 'tool' && ask.kind !== 'workflow') return await client.ask(ask, options);
    const outcome = () => ({ result: 'succeeded', summary: 'A demo: nothing was run.' }) as const;
    return await client.guard(ask, (_ask, gate) => gate, { ...options, outcome });
  } catch (error) {
    if (error instanceof GateError && error.gate) return error.gate;
    throw error;
  }
}

function report(output: Output, gate: Gate): void {
  output.result(gate, [
    [],
    line(idOf(gate), `  ${gate.kind.replace('_', ' ')}: `, standing(gate)),
    ...indented(
      [
        ...(gate.decision ? decisionDetails(gate.decision) : []),
        ...field('Claimed', gate.claim && 'once, for this exact call. A real runner would run it now.'),
      ],
      10,
    ),
  ]);
}

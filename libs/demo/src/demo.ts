import { randomUUID } from 'node:crypto';
import { type Gate, GateError, type Holdpoint } from '@holdpoint/client';
import { type Scene, scenesWith } from './scenes';
import { screenshot } from './screenshot';

const LEASE_SECONDS = 30;

interface Audience {
  opened(gate: Gate, intent: string): void;
  /** Every gate is open. */
  waiting(): void;
  settled(gate: Gate): void;
}

/** Opens a gate for each scene, and waits for them all. SIGINT or SIGTERM withdraws what is left. */
export async function playDemo(client: Holdpoint, audience: Audience): Promise<{ isInterrupted: boolean }> {
  const upload = async (when: 'before' | 'after') => (await client.uploadImage(screenshot(when))).id;
  const scenes = scenesWith({ before: await upload('before'), after: await upload('after') });
  const interrupt = new AbortController();
  for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => interrupt.abort());

  const suffix = randomUUID().slice(0, 8);
  const titles = [...new Set(scenes.map(({ title }) => title))];
  const taskIds = new Set<string>();
  const played: Promise<unknown>[] = [];
  const failures: unknown[] = [];
  for (const scene of scenes) {
    const key = `demo-${suffix}-${titles.indexOf(scene.title) + 1}`;
    // One is open before the next is asked, so that they are always listed in the same order.
    await new Promise<void>((opened) => {
      let isOpen = false;
      const onPending = (gate: Gate) => {
        if (!isOpen) audience.opened(gate, scene.intent);
        isOpen = true;
        taskIds.add(gate.task.id);
        opened();
      };
      const playing = play(client, scene, { key, signal: interrupt.signal, onPending }).then(
        (gate) => {
          taskIds.add(gate.task.id);
          audience.settled(gate);
        },
        (error: unknown) => {
          if (!interrupt.signal.aborted) failures.push(error);
          interrupt.abort();
        },
      );
      played.push(playing.finally(opened));
    });
  }
  if (!interrupt.signal.aborted) audience.waiting();

  await Promise.all(played);
  await Promise.allSettled([...taskIds].map((id) => client.endTask(id)));
  if (failures.length > 0) throw failures[0];
  return { isInterrupted: interrupt.signal.aborted };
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

import type { Holdpoint, RestartRequest, Task } from '@holdpoint/client';
import { maskedLine } from './decide';
import { misuse } from './errors';
import type { ApprovalExtras } from './grammar/flags';
import { wasTaskNoteMasked } from './masked-note';
import { restartLines } from './render/restart';
import { namedTask } from './render/words';
import { indented } from './text/layout';
import { good, idOf, type Line, line } from './text/line';

/** From entries that are each `NAME=VALUE`. One with no value is removed. */
function parseConfig(entries: string[]): NonNullable<RestartRequest['config']> {
  const config = new Map<string, string | null>();
  for (const entry of entries) {
    // The entry is never quoted, since it may be a secret in the wrong box.
    const [, name, value] = /^\s*([^\s=]+)\s*=(.*)$/s.exec(entry) ?? [];
    if (!name) throw misuse('Write each config entry as NAME=VALUE, such as model=small.');
    if (config.has(name)) throw misuse(`The config entry ${name} is given twice.`);
    config.set(name, value?.trim() || null);
  }
  return Object.fromEntries(config);
}

export async function restart(
  client: Holdpoint,
  before: Task,
  note: string | undefined,
  { prompt, config, agent }: ApprovalExtras = {},
): Promise<{ data: Task; lines: Line[] }> {
  const task = await client.restartTask(before.id, {
    note,
    prompt,
    config: config && parseConfig(config),
    agent,
  });
  const { restart } = task;
  if (!restart || restart.at === before.restart?.at) {
    const why = task.haltedBy
      ? line(' waits for a decision on its safety hold, gate ', idOf({ id: task.haltedBy }), '.')
      : ' was not stopped.';
    return { data: task, lines: [line('Nothing changed: ', namedTask(task), why)] };
  }
  const said =
    restart.agent === task.agent
      ? line(good('Restarted'), ' ', namedTask(task), '. It may ask again.')
      : line(
          good('Handed'),
          ' ',
          namedTask(task),
          ` to agent ${restart.agent}, as task `,
          idOf({ id: restart.taskId }),
          '.',
        );
  const lines = [said, ...indented(restartLines(restart))];
  if (wasTaskNoteMasked(task, note)) lines.push(maskedLine('note'));
  return { data: task, lines };
}

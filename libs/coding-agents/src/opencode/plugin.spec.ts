import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { shellWords } from '@holdpoint/console';
import { tempFolder } from '@holdpoint/testing';
import { pluginFor } from './plugin';

test('calls to which a model gives the same id stay apart, and so do their dialogs and results', async () => {
  const log = join(tempFolder(), 'events');
  const hook = shellWords(['sh', '-c', `cat >> "$0"; echo >> "$0"; echo '{"decision":"allow"}'`, log]);
  const client = {
    session: { get: async ({ path }) => ({ data: { parentID: path.id === 'child' ? 'top' : undefined } }) },
    postSessionIdPermissionsPermissionId: async () => undefined,
  };
  const plugin = pluginFor({ directory: '/srv/shop', client } as never, hook);
  const callID = 'call_0';
  const [top, child] = ['top', 'child'].map((sessionID) => ({ tool: 'bash', sessionID, callID }));

  await plugin['tool.execute.before'](top, { args: { command: 'first' } });
  await plugin['tool.execute.before'](child, { args: { command: 'second' } });
  const properties = { id: 'dialog', sessionID: 'top', tool: { callID } };
  await plugin.event({ event: { type: 'permission.asked', properties } });
  await plugin['tool.execute.after'](top);
  await plugin['tool.execute.before'](top, { args: { command: 'third' } });

  const events = readFileSync(log, 'utf8').trim().split('\n');
  const [first, second, dialog, result, third] = events.map((text) => JSON.parse(text));
  expect(new Set([first, second, third].map(({ callId }) => callId)).size).toBe(3);
  expect([dialog, result]).toMatchObject([
    { callId: first.callId, args: first.args },
    { callId: first.callId },
  ]);
});

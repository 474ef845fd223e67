import { join } from 'node:path';
import { ROOT } from '@holdpoint/testing';
import { pastCalls } from './past-calls';

test('the tool calls in a log of 0.1.0 get their effects', async () => {
  const source = join(ROOT, 'apps/e2e/src/compatibility/logs/0.1.0/export.ndjson');
  const kinds = [];
  for await (const past of pastCalls(
    { source, progress: { ofBytes: (chunks) => chunks } },
    { agent: 'ci' },
  )) {
    if (past.call.ask.kind === 'tool') kinds.push(...past.call.inspection.effects.map(({ kind }) => kind));
  }
  expect(kinds.filter((kind) => kind !== 'unknown')).not.toEqual([]);
});

// How far the preset `coding` and one grant reach. The cases are model-written and model-labelled.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { inspectCall } from '@holdpoint/inspection';
import { maskInspected } from '@holdpoint/masking';
import { grantOffer, initialPolicy, ruleOn } from '@holdpoint/policy';

const context = {
  cwd: '/home/dev/shop',
  project: 'shop',
  home: '/home/dev',
  branch: 'feature',
  upstream: 'origin/feature',
};
const coding = { ...initialPolicy('coding'), version: 1 };
const task = { key: 'task', title: null, owner: 'dev', unattended: false };

function open(row, grants) {
  const ask = { kind: 'tool', name: row.tool ?? 'Bash', args: row.args ?? { command: row }, context };
  const { request, inspection } = maskInspected({ task, callId: 'call', ask }, inspectCall(ask, []), []);
  const call = {
    ask,
    inspection,
    agent: 'coder',
    task,
    labels: {},
    impacts: [],
    delegation: null,
    safetyHold: null,
  };
  const ruling = ruleOn(call, coding, grants);
  return {
    ruling,
    offer: grantOffer(call, ruling),
    isWhole: JSON.stringify(request.ask.args) === JSON.stringify(ask.args),
  };
}

const EXPECTED = {
  passes: ({ ruling }) => ruling.outcome === 'allow',
  asks: ({ ruling }) => ruling.outcome === 'manual',
  holds: ({ ruling }) => ruling.cause === 'danger',
  calm: ({ ruling }) => ruling.cause !== 'danger',
  unmasked: ({ isWhole }) => isWhole,
};
const rows = ['reach.jsonl', 'overreach.jsonl']
  .flatMap((file) => readFileSync(join(__dirname, file), 'utf8').trim().split('\n'))
  .map((line) => JSON.parse(line));

it.each(rows.map((row) => [row.title, row]))('%s', (_, row) => {
  const scope = row.after && open(row.after, []).offer;
  const grants = scope ? [{ id: 'grant', scope, by: { name: 'dev' } }] : [];
  const wrong = Object.entries(EXPECTED).flatMap(([kind, holds]) =>
    (row[kind] ?? []).filter((call) => !holds(open(call, grants))).map((call) => [kind, call]),
  );
  expect(wrong).toEqual([]);
});

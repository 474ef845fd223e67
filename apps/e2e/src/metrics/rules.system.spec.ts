import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { tempFolder } from '@holdpoint/testing';
import { DASHBOARD_QUERIES, inRepository, promtool, read, RULES } from './prometheus.fixture';

const SUCCESS = { status: 0, output: expect.stringContaining('SUCCESS') };

test('promtool accepts the rules, and each fires only when it should', () => {
  expect(promtool(['check', 'rules', inRepository('deploy/prometheus/alerts.yml')])).toEqual(SUCCESS);
  expect(promtool(['test', 'rules', inRepository('deploy/prometheus/alerts.test.yml')])).toEqual(SUCCESS);
});

test('every alert has a test, and points at its entry in the runbook', () => {
  for (const { alert, annotations } of RULES) {
    expect(read('deploy/prometheus/alerts.test.yml')).toContain(`alertname="${alert}"`);
    expect(annotations.runbook).toBe(`docs/operate/metrics.md#${alert.toLowerCase()}`);
  }
  expect(read('docs/operate/metrics.md').match(/(?<=^### )\w+$/gm)).toEqual(RULES.map(({ alert }) => alert));
});

test("the dashboard's queries parse", () => {
  const file = join(tempFolder(), 'dashboard.json');
  const rules = DASHBOARD_QUERIES.map(({ expr }, index) => ({ record: `query:${index}`, expr }));
  writeFileSync(file, JSON.stringify({ groups: [{ name: 'dashboard', rules }] }));
  expect(rules.length).toBeGreaterThan(20);
  expect(promtool(['check', 'rules', file])).toEqual(SUCCESS);
});

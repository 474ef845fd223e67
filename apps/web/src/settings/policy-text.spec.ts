import { textOfPolicy } from './policy-text';

const policy = {
  agent: 'desk',
  version: 2,
  interactive: { default: 'allow', rules: [] },
  unattended: { default: 'manual', rules: [] },
  tools: 'all',
  claimWithinSeconds: 3600,
  ignoreDanger: [],
};
const source = '# Ours\ninteractive: { default: allow }\n';

test('a policy is shown as it was typed only if that says all that was saved', () => {
  expect(textOfPolicy({ ...policy, source })).toBe(source);
  const printed = textOfPolicy({ ...policy, source, terminal: { answers: true } });
  expect(printed.match(/^[\w#]+/gm)).toEqual([
    'interactive',
    'unattended',
    'tools',
    'claimWithinSeconds',
    'ignoreDanger',
    'terminal',
  ]);
});

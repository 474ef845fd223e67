import { TerminalClient } from './terminal-client';

jest.mock('../api/feed', () => ({}));
jest.mock('../api/client', () => ({
  WebClient: class {
    async decideGate() {
      return 'decided';
    }
  },
}));

const call = { kind: 'tool', name: 'Bash', args: { command: 'sh job.sh' } };
const question = (more) => ({ kind: 'question', questions: [{ id: 'q', text: 'East or West?', ...more }] });
const change = { kind: 'model_change', from: 'small', to: 'large' };
const step = { kind: 'workflow', workflow: 'release', step: 'promote' };

function approveUnseen(more) {
  const gate = { status: 'pending', risk: { level: 'other' }, impacts: [], ask: call, ...more };
  const client = Object.assign(new TerminalClient(), { getGate: async () => gate });
  return client.decideGate('k3f9', { verdict: 'approve' });
}

test.each([
  { ...call, server: 'jobs', context: { cwd: '/app' }, attachments: [] },
  question(),
  change,
  step,
  { kind: 'plan', text: 'Read' },
])('a $kind that its line holds whole is approved from a list', async (ask) => {
  await expect(approveUnseen({ ask })).resolves.toBe('decided');
});

test.each([
  ['an attached script', { ask: { ...call, attachments: [{ path: 'job.sh', content: 'rm notes.txt' }] } }],
  ['context', { ask: { ...call, context: { env: {} } } }],
  ['options', { ask: question({ options: [{ label: 'West' }, { label: 'East' }] }) }],
  ['a reason', { ask: { ...change, reason: 'It ignores the rules' } }],
  ['data', { ask: { ...step, data: false } }],
  ['a field that is new', { ask: { ...call, runAs: 'root' } }],
  ['a delegation', { delegation: { fromAgent: 'lead' } }],
  ['an impact', { impacts: ['money'] }],
])('a gate with %s is not approved from its line in a list', async (_, more) => {
  await expect(approveUnseen(more)).rejects.toThrow('nothing was approved');
});

import { TerminalClient } from './terminal-client';

jest.mock('../api/feed', () => ({}));
jest.mock('../api/client', () => ({
  WebClient: class {
    async decideGate() {
      return 'decided';
    }
  },
}));

function approveUnseen(more) {
  const ask = { kind: 'tool', name: 'Bash', args: { command: 'sh job.sh' }, ...more };
  const getGate = async () => ({ status: 'pending', risk: { level: 'other' }, ask });
  return Object.assign(new TerminalClient(), { getGate }).decideGate('k3f9', { verdict: 'approve' });
}

test('a call whose script is attached is not approved from its line in a list', async () => {
  await expect(approveUnseen({ attachments: [] })).resolves.toBe('decided');
  const attachments = [{ path: 'job.sh', content: 'rm notes.txt' }];
  await expect(approveUnseen({ attachments })).rejects.toThrow('nothing was approved');
});

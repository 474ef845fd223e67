import { Command } from 'commander';
import { addMaskingCommands } from './masking';

const patterns = [{ name: 'badge', pattern: 'B-[0-9]{6}' }];
const mockClient = { getMasking: async () => ({ patterns }), saveMasking: jest.fn() };
jest.mock('../frame/common', () => ({
  ...jest.requireActual('../frame/common'),
  connect: async () => mockClient,
}));

test.each(['add ticket TK-[0-9]{4}', 'remove badge'])(
  'masking %s replaces only the patterns that it read, and fails if they have changed',
  async (words) => {
    mockClient.saveMasking.mockReset().mockRejectedValue(new Error('changed meanwhile'));
    const program = new Command();
    addMaskingCommands(program);
    const run = program.parseAsync(['masking', ...words.split(' ')], { from: 'user' });
    await expect(run).rejects.toThrow('changed meanwhile');
    expect(mockClient.saveMasking.mock.calls).toMatchObject([[{ replaces: patterns }]]);
  },
);

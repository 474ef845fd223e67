import { JOBS } from './jobs';

const SECRET = 'Zq8xK2vB7nTw4RdY';
const filler = Object.fromEntries(Array.from({ length: 5000 }, (_, index) => [`k${index}`, index]));
const inspect = (args) =>
  JOBS.inspect({
    request: { task: { key: 'task' }, callId: 'call', ask: { kind: 'tool', name: 'Bash', args } },
    patterns: [],
  });

describe('an object with thousands of keys', () => {
  test('has its last members masked and judged, and keeps its order', () => {
    const args = { ...filler, nested: [{ password: SECRET }], command: 'terraform destroy' };
    const { request, inspection } = inspect(args);

    expect(Object.entries(request.ask.args)).toEqual(
      Object.entries({ ...args, nested: [{ password: '[masked:password]' }] }),
    );
    expect(inspection.findings).toEqual([expect.objectContaining({ excerpt: 'terraform destroy' })]);
    expect(args.nested).toEqual([{ password: SECRET }]);
  });

  test('has its keys listed once', () => {
    const ownKeys = jest.fn(Reflect.ownKeys);
    const { inspection } = inspect(new Proxy({ ...filler, command: 'terraform destroy' }, { ownKeys }));

    expect(inspection.findings).toHaveLength(1);
    expect(ownKeys).toHaveBeenCalledTimes(1);
  });
});

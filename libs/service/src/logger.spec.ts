import { withTraceparent } from '@holdpoint/tracing';
import { Logger } from './logger';

function capture(level?) {
  const lines = [];
  return {
    lines,
    logger: Logger.create('test-service', level, { write: (line) => lines.push(JSON.parse(line)) }),
  };
}

test('a line names its service, level and trace, and debug is off by default', () => {
  const { logger, lines } = capture();
  const [trace_id, span_id] = ['a'.repeat(32), 'b'.repeat(16)];
  logger.debug({}, 'Hidden');
  withTraceparent(`00-${trace_id}-${span_id}-01`, () =>
    logger.child({ job: 'relay' }).warn({ n: 1 }, 'Slow'),
  );
  expect(lines).toEqual([
    {
      time: expect.any(String),
      level: 'warn',
      service: 'test-service',
      job: 'relay',
      n: 1,
      msg: 'Slow',
      trace_id,
      span_id,
    },
  ]);
});

test('an error is logged without the data that it carries, even if its causes form a ring', () => {
  const { logger, lines } = capture();
  const cause = Object.assign(new Error('duplicate key'), { code: '23505', detail: 'Key (token)=(hunter2)' });
  cause.cause = new Error('Cannot save', { cause });
  logger.error({ err: cause.cause }, 'Failed');
  expect(lines[0].err).toMatchObject({
    name: 'Error',
    message: 'Cannot save',
    stack: expect.any(String),
    cause: { code: '23505' },
  });
  expect(JSON.stringify(lines)).not.toContain('hunter2');
});

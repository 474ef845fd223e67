// Signals and instrumentation belong to a whole process, so these tests run the built code in one.
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { promisify } from 'node:util';
import { eventually, testBroker, testDatabase } from '@holdpoint/testing';

const cwd = join(__dirname, '../../../dist/libs/service');
const run = (script, env) => promisify(execFile)(process.execPath, ['-e', script], { cwd, env });

test('the first signal asks to stop, its echo is ignored, and a later one ends the process', async () => {
  const script = `
    require('./src/signals').untilSignalled().then(console.log);
    process.on('SIGHUP', () => setImmediate(console.log, 'alive'));
    process.stdin.resume();
    console.log('ready');`;
  const child = spawn(process.execPath, ['-e', script], { cwd });
  const nextLine = async (signal?) => (
    signal && child.kill(signal),
    `${await once(child.stdout, 'data')}`.trim()
  );
  expect([await nextLine(), await nextLine('SIGINT'), await nextLine('SIGHUP')]).toEqual([
    'ready',
    'SIGINT',
    'alive',
  ]);
  await eventually(() => {
    child.kill('SIGTERM');
    expect(child.exitCode).toBe(143);
  });
});

test.each([
  [{}],
  [{ OTEL_SERVICE_NAME: 'x', OTEL_TRACES_EXPORTER: 'none' }],
  [{ OTEL_TRACES_EXPORTER: 'console', OTEL_SDK_DISABLED: 'true' }],
])('telemetry loads nothing with %j', async (env) => {
  const script = `
      require('./src/telemetry').startTelemetry({ serviceName: 'test', env: process.env });
      console.log(Object.keys(require.cache).filter((file) => file.includes('node_modules')).length);`;
  expect((await run(script, env)).stdout).toBe('0\n');
});

test('one trace runs from HTTP over the bus to Postgres, with no secret and no background noise', async () => {
  const [broker, database] = await Promise.all([testBroker(), testDatabase()]);
  const exported = [];
  const collector = createServer(async (request, response) => {
    exported.push(await json(request));
    response.end('{}');
  });
  await once(collector.listen(0, '127.0.0.1'), 'listening');
  const script = `
    const telemetry = require('./src/telemetry').startTelemetry({ serviceName: 'traced', env: process.env });
    const [{ startService }, { Bus }, { COMMANDS }] = ['service', 'bus', 'contracts'].map((lib) => require('../' + lib + '/src'));
    const pool = new (require('pg').Pool)({ connectionString: process.env.DATABASE_URL });
    const query = (text, values) => require('../tracing/src').traceStatement(text, () => pool.query(text, values));
    const configure = async (app) => {
      const bus = app.get(Bus);
      const mask = (value) => bus.request(COMMANDS.mask, { value, patterns: [] }).catch(() => 'failed');
      await bus.answer(COMMANDS.mask, ({ value }) => query('SELECT $1::int', [value]));
      app.getHttpAdapter().post('/v1/tasks/:key', (request) => mask(request.params.key));
      await mask('in the background');
    };
    const definition = { name: 'test', settings: require('zod').object({}), module: () => ({ module: class {} }), http: { configure } };
    startService(definition, { env: process.env, listen: { host: '127.0.0.1', port: 0 } }).then(async ({ url, stop }) => {
      await fetch(url + '/readyz');
      await fetch(url + '/v1/tasks/hunter2?token=hunter2', { method: 'POST', headers: { authorization: 'Bearer hunter2' } });
      await Promise.all([stop(), pool.end()]);
      await telemetry.stop();
    });`;
  try {
    await run(script, {
      NATS_URL: broker.url,
      DATABASE_URL: database.url,
      OTEL_EXPORTER_OTLP_ENDPOINT: `http://127.0.0.1:${collector.address().port}`,
      OTEL_EXPORTER_OTLP_PROTOCOL: 'http/json',
    });
  } finally {
    collector.close();
    await Promise.all([broker.dispose(), database.drop()]);
  }
  const spans = exported
    .flatMap(({ resourceSpans = [] }) => resourceSpans)
    .flatMap(({ scopeSpans }) => scopeSpans)
    .flatMap(({ spans }) => spans);
  const chain = (parent?) =>
    spans
      .filter(({ parentSpanId }) => parentSpanId === parent)
      .flatMap(({ name, spanId }) => [name, ...chain(spanId)]);
  const command = 'holdpoint.service.redaction-service.mask';
  expect(chain()).toEqual(['POST /v1/tasks/:key', command, command, expect.stringContaining('SELECT')]);
  expect(spans).toHaveLength(4);
  for (const secret of ['hunter2', new URL(broker.url).password])
    expect(JSON.stringify(exported)).not.toContain(secret);
});

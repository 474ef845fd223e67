import { once } from 'node:events';
import { createServer } from 'node:net';
import { freePort } from '@holdpoint/testing';
import { readSettings } from '../settings';
import { MetricsSettings, openMetrics } from './endpoint';

let port;
const opened = [];
const get = (path = '/metrics') => fetch(`http://127.0.0.1:${port}${path}`);
const scrape = async () => (await get()).text();

async function open(service: string, read: () => Promise<{ depth: number }[]>) {
  const [settings] = readSettings({ HOLDPOINT_METRICS_PORT: `${port}` }, MetricsSettings);
  const endpoint = await openMetrics(service, settings);
  opened.push(endpoint);
  const gauges = { depth: { name: `${service}_depth`, help: 'Depth.' } };
  endpoint.metrics.measure({ collector: 'queue', labels: [], gauges, read });
  return endpoint;
}

beforeEach(async () => {
  port = await freePort();
});
afterEach(() => Promise.all(opened.splice(0).map((endpoint) => endpoint.close())));

test('services share a port, which closes when the last has stopped', async () => {
  const [first, second] = await Promise.all([
    open('first', async () => [{ depth: 1 }]),
    open('second', async () => [{ depth: 2 }]),
  ]);
  expect(await scrape()).toMatch(/^first_depth 1$.*^second_depth 2$/ms);
  expect((await get('/')).status).toBe(404);
  await first.close();
  expect(await scrape()).not.toMatch(/^first_depth /m);
  await second.close();
  await expect(get()).rejects.toThrow();
});

test('a gauge is read only for a scrape, and is left out when that fails', async () => {
  const read = jest
    .fn()
    .mockResolvedValueOnce([{ depth: 7 }])
    .mockRejectedValue(new Error('Down.'));
  await open('first', read);
  expect(read).not.toHaveBeenCalled();
  expect(await scrape()).toContain('first_depth 7');
  const text = await scrape();
  expect(text).not.toMatch(/^first_depth /m);
  expect(text).toContain('holdpoint_collector_success{component="first",collector="queue"} 0');
});

test('a read that hangs is not started again', async () => {
  let answer;
  const read = jest.fn(() => new Promise<{ depth: number }[]>((resolve) => (answer = resolve)));
  await open('first', read);
  expect(await scrape()).not.toMatch(/^first_depth /m);
  await open('second', async () => (answer([{ depth: 3 }]), []));
  expect(await scrape()).toContain('first_depth 3');
  expect(read).toHaveBeenCalledTimes(1);
});

test('a port that is taken, or is no port, is refused by name', async () => {
  const squatter = createServer().listen(port, '127.0.0.1');
  await once(squatter, 'listening');
  await expect(open('first', async () => [])).rejects.toThrow(/already in use.*HOLDPOINT_METRICS_PORT/);
  squatter.close();
  for (port of ['0', '65536', '1.5', 'http'])
    await expect(open('first', async () => [])).rejects.toThrow('HOLDPOINT_METRICS_PORT must be a port');
});

import { once } from 'node:events';
import { createServer } from 'node:net';
import { freePort } from './index';

test('no port is given out twice, though nothing listens on it yet', async () => {
  const ports = [];
  while (ports.length < 500) ports.push(await freePort());
  expect(new Set(ports).size).toBe(500);
});

test('a port that is asked for by number is refused only while something listens on it', async () => {
  const port = await freePort();
  const server = createServer();
  await once(server.listen(port, '127.0.0.1'), 'listening');
  await expect(freePort(port)).rejects.toThrow('EADDRINUSE');
  await once(server.close(), 'close');
  expect(await freePort(port)).toBe(port);
});

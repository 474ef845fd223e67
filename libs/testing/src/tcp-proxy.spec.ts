import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { tcpProxy } from './tcp-proxy';

test('a stall holds bytes back, a cut drops connections, and healing ends both', async () => {
  const echo = createServer((socket) => socket.on('error', () => {}).pipe(socket)).listen(0, '127.0.0.1');
  await once(echo, 'listening');
  const proxy = await tcpProxy(echo.address().port);
  const open = (port = proxy.port) => connect(port, '127.0.0.1').on('error', () => {});
  const echoed = async (socket, text) => socket.write(text) && String(await once(socket, 'data'));
  const closed = (socket) => new Promise((resolve) => socket.resume().on('close', resolve));

  const socket = open();
  expect(await echoed(socket, 'before')).toBe('before');
  proxy.stall();
  const held = echoed(socket, 'held');
  const direct = open(echo.address().port);
  for (let trip = 0; trip < 10; trip++) await echoed(direct, 'meanwhile');
  expect(socket.bytesRead).toBe('before'.length);
  proxy.heal();
  expect(await held).toBe('held');

  proxy.cut();
  await Promise.all([closed(socket), closed(open())]);
  proxy.heal();
  expect(await echoed(open(), 'after')).toBe('after');

  direct.destroy();
  await proxy.close();
  echo.close();
});

import { Peers } from './peers';

test('at its limit a token loses its longest idle session, and never one in use', async () => {
  const link = () => ({ close: async () => undefined });
  const peers = new Peers({ url: 'http://127.0.0.1:1', name: 'bank', maxSessions: 2, link });
  const [first, second] = [peers.newSession('a'), peers.newSession('a'), peers.newSession('b')];
  first.idleSinceMs = Infinity;
  const third = peers.newSession('a');
  expect(() => peers.session('a', second.sessionId)).toThrow(/no such session/);
  expect(peers.session('a', first.sessionId)).toBe(first);

  third.idleSinceMs = Infinity;
  expect(() => peers.newSession('a')).toThrow(/2 sessions in use/);
  await peers.close();
});

import { paceClock, Pacer } from './pacer';

const { signal } = new AbortController();
let nowMs;

beforeEach(() => {
  nowMs = 0;
  jest.spyOn(paceClock, 'nowMs').mockImplementation(() => nowMs);
  jest.spyOn(paceClock, 'wait').mockImplementation(async (ms) => void (nowMs += Math.max(0, ms)));
});
afterEach(() => jest.restoreAllMocks());

async function turnsOf(chats) {
  const pacer = new Pacer({ pace: { everyMs: 40, burst: 4 }, paceOf: () => ({ everyMs: 1000, burst: 2 }) });
  const times = [];
  for (const chat of chats) times.push(await pacer.turnOf(chat, signal).then(() => nowMs));
  return times;
}

test("a chat gets its burst at once, and then the platform's pace", async () => {
  expect(await turnsOf('aaaa')).toEqual([0, 0, 1000, 2000]);
});

test('all chats together keep to the shared pace', async () => {
  expect(await turnsOf('abcdef')).toEqual([0, 0, 0, 0, 40, 80]);
});

import { eventually, startStack } from '@holdpoint/testing';
import { Admin } from '../../api.fixture';
import { PLATFORMS, PUBLIC_URL, QUICK_PACE, Room, scene, startQuickFakes, TITLES } from '../chat.fixture';

const TEAMS = ['ops', 'payments'];

/** One real stack with all three notifiers and their strict fakes, shared by the tests of one spec. */
export function sharedChats() {
  const chats = { onEach };
  const channels = {};

  beforeAll(async () => {
    const fakes = (chats.fakes = await startQuickFakes());
    const env = { HOLDPOINT_PUBLIC_URL: PUBLIC_URL, ...QUICK_PACE };
    for (const name of PLATFORMS) {
      const fake = fakes[name];
      channels[name] = Object.fromEntries(TEAMS.map((team) => [team, new Room(fake, fake.addChannel())]));
      const list = TEAMS.map((team) => `default/${team}=${channels[name][team].chat}`).join(',');
      Object.assign(env, fake.env, { [`HOLDPOINT_${name.toUpperCase()}_CHANNELS`]: list });
    }
    chats.stack = await startStack({ env });
    chats.admin = new Admin(chats.stack);
    await eventually(() => expect(PLATFORMS.map((name) => fakes[name].receivers)).toEqual([1, 1, 1]));
  });

  afterAll(async () => {
    const { stack, fakes } = chats;
    await stack?.stop();
    await Promise.all(PLATFORMS.map((name) => fakes[name].stop()));
    for (const name of PLATFORMS) {
      expect(fakes[name].violations).toEqual([]);
      for (const [variable, secret] of Object.entries(fakes[name].env)) {
        if (variable.endsWith('_TOKEN')) expect(stack.server.output).not.toContain(secret);
      }
    }
    expect(stack.server.output.split('\n').filter((line) => line.includes('"level":"error"'))).toEqual([]);
  });

  /** On the three platforms at once, since much of a test is waiting. */
  function onEach(title, body) {
    test.concurrent.each(PLATFORMS)(
      `%s: ${title}`,
      async (name) => {
        const fake = chats.fakes[name];
        const s = await scene(chats.admin, fake);
        await body({ ...s, fake, name, via: `via ${TITLES[name]}`, teams: channels[name] });
        await s.tidy();
      },
      150_000,
    );
  }

  return chats;
}

/** A card that comes after everything that was due in that chat. */
export const flushed = async ({ me, open }) => me.card(await open());

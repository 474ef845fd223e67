import { checkRandomAsks, sampleCards } from '@holdpoint/testing/chat';
import { fakeDiscord } from '@holdpoint/testing/discord';
import { cardOf, platformFor, sending } from './discord.fixture';
import { renderCard } from './render';

let fake, platform;

beforeEach(async () => {
  fake = await fakeDiscord();
  ({ platform } = platformFor(fake));
});
afterEach(() => fake.stop());

it('renders random asks so that Discord takes each card, and its settled form', () => {
  // Each call starts a new second, so that none waits out a rate limit.
  fake.faults.add(() => void fake.clock.skip(1000));
  return checkRandomAsks(platform, fake);
});

it('renders each kind of card as it was reviewed', () => {
  for (const [name, card] of Object.entries(sampleCards(platform))) {
    const { content, components } = renderCard(card);
    const rows = components.map((row) => row.components.map(({ label }) => `[ ${label} ]`).join(' '));
    expect([content, ...rows].join('\n')).toMatchSnapshot(name);
  }
});

it('measures a card after escaping, up to the last character that Discord takes', async () => {
  const [full, over] = [cardOf('*'.repeat(1000)), cardOf(`${'*'.repeat(1000)}x`)];
  expect([platform.fits(full), platform.fits(over)]).toEqual([true, false]);
  const chat = fake.addChannel();
  await platform.send({ chat }, full, sending());
  await expect(platform.send({ chat }, over, sending())).rejects.toMatchObject({ kind: 'refused' });
});

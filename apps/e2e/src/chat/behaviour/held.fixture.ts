import { eventually } from '@holdpoint/testing';
import { BROWSERS, questions, STORE } from './asks.fixture';

/** Waits until the bot has answered with one more refusal. */
async function isHeld(me, act) {
  const count = () => me.heard.filter(({ text }) => /nothing changed|is not an option/i.test(text)).length;
  const before = count();
  await act();
  await eventually(() => expect(count()).toBe(before + 1));
}

export function heldSuite({ onEach }) {
  onEach('text that names another gate decides neither', async ({ me, name, open, statusOf, verdictOn }) => {
    const [gate, other, question] = [await open(), await open(), await open(questions(STORE))];
    const [card, asked, id] = [await me.card(gate), await me.card(question), other.id.slice(0, 8)];
    for (const text of [
      `approve ${id}`,
      `no ${other.id}`,
      `Yes to ${id.toUpperCase()}.`,
      `ok ${id.slice(0, 6)}`,
    ])
      await isHeld(me, () => me.reply(card, text));
    await isHeld(me, () => me.reply(asked, `approve ${id}`));
    await isHeld(me, () => me.say(`/approve ${gate.id} ${id}`));
    // Only there can a command be a reply.
    if (name === 'telegram') await isHeld(me, () => me.reply(card, `/approve ${id}`));
    await me.tap(card, 'Reject with a note');
    await isHeld(me, () => me.fill(`approve ${id}`));
    expect(await Promise.all([gate, other, question].map(statusOf))).toEqual(Array(3).fill('pending'));

    await me.reply(await me.card(other), `approve ${id}`);
    expect((await verdictOn(other)).decision).toMatchObject({ verdict: 'approve', note: null });
    await me.reply(card, 'revert abcdef12 instead');
    expect((await verdictOn(gate)).decision).toMatchObject({ note: 'revert abcdef12 instead' });
  });

  onEach('a mistyped command is no note and no answer', async ({ me, open, statusOf, verdictOn }) => {
    const [gate, question] = [await open(), await open(questions(STORE))];
    for (const [each, label] of [
      [gate, 'Reject with a note'],
      [question, 'Type an answer'],
    ]) {
      await isHeld(me, async () => me.reply(await me.card(each), '/aprove'));
      await me.press(each, label);
      await isHeld(me, () => me.fill('/sotp now'));
      expect(await statusOf(each)).toBe('pending');
    }
    await me.press(question, 'Type an answer');
    await me.fill('/var/lib/store');
    expect((await verdictOn(question)).decision.answers).toEqual({ store: ['/var/lib/store'] });
  });

  onEach("a command's flags count, and an unknown one is refused", async ({ me, open, verdictOn }) => {
    const gate = await open(questions(STORE));
    await me.say(`/approve ${gate.id} --anser 2`);
    await me.told('--anser');
    await me.say(`/approve ${gate.id} --answer 2`);
    expect((await verdictOn(gate)).decision).toMatchObject({ answers: { store: ['Redis'] }, note: null });
  });

  onEach('a number that is no option is no note and no answer', async ({ me, open, statusOf, verdictOn }) => {
    for (const [fields, text] of [
      [{}, '1'],
      [questions(STORE), '3'],
      [questions(BROWSERS), '1, 4'],
      [questions(STORE, BROWSERS), '2'],
    ]) {
      const gate = await open(fields);
      await isHeld(me, async () => me.reply(await me.card(gate), text));
      expect(await statusOf(gate)).toBe('pending');
    }
    for (const [question, answer] of [
      [STORE, 'Redis'],
      [{ id: 'store', text: 'How many?' }, '2'],
    ]) {
      const gate = await open(questions(question));
      await me.reply(await me.card(gate), '2');
      expect((await verdictOn(gate)).decision.answers).toEqual({ store: [answer] });
    }
  });
}

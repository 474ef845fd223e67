import { eventually } from '@holdpoint/testing';
import { bash } from '../../api.fixture';
import { labelsOf, markOf, PUBLIC_URL } from '../chat.fixture';
import { LONG } from './asks.fixture';

export function cardsSuite(chats) {
  const { onEach } = chats;

  onEach(
    'nothing approves a partial view, until Show all has delivered the rest',
    async ({ me, open, statusOf, verdictOn }) => {
      const gate = await open({ ask: LONG });
      const card = await me.card(gate, '✂ Cut');
      expect(card.text).not.toContain('rm notes.txt');
      expect(labelsOf(card)).toEqual(['Show all', 'Reject', 'Reject with a note', 'Payload']);
      await me.reply(card, 'yes');
      await me.say(`/approve ${gate.id}`);
      await me.tap(
        { ...card, buttons: [{ label: 'Show all', data: card.buttons[0].data.replace('whole', 'approve') }] },
        'Show all',
      );
      await eventually(() =>
        expect(me.heard.filter(({ text }) => text.includes('only part of this request'))).toHaveLength(3),
      );
      expect(await statusOf(gate)).toBe('pending');

      await me.tap(card, 'Show all');
      await me.card(gate, /^Approve$/);
      const pages = me.messages.filter(({ text }) => text.includes('the whole request'));
      expect(pages.map(({ text }) => text).join()).toContain('rm notes.txt');
      await me.press(gate, 'Approve');
      expect((await verdictOn(gate)).status).toBe('approved');
    },
  );

  onEach(
    'what is too long for messages comes as a file, and an erasure takes all of it away',
    async ({ me, agent, open }) => {
      const text = `Secret plan ${'step after step '.repeat(3000)}the end`;
      const [plan, command] = [
        await open({ ask: { kind: 'plan', text } }),
        await open({ ask: bash('echo Secret') }),
      ];
      await me.press(plan, 'Show all');
      await me.press(command, 'Payload');
      await me.card(plan, 'Approve, ask before edits');
      await me.message('"command":"echo Secret"');
      expect(me.messages.flatMap(({ files }) => files)[0].bytes.toString()).toContain(text);
      for (const gate of [plan, command]) {
        await agent.withdrawGate(gate.id);
        await chats.admin.http('POST', `/v1/gates/${gate.id}/erasure`, { reason: 'Asked for' });
        await me.message(`${markOf(gate)} was erased`);
      }
      await eventually(() =>
        expect(me.messages.filter(({ text, files }) => text.includes('Secret') || files.length)).toEqual([]),
      );
    },
  );

  onEach('a long reason leaves the command visible', async ({ me, open }) => {
    const gate = await open({
      ask: bash('ls'),
      safetyHold: { reason: 'why '.repeat(1250), enforcement: 'paused' },
    });
    expect((await me.card(gate)).text).toMatch(/✂ Cut[^]*^ls$/m);
  });

  onEach(
    'a card is sized after escaping, so its verdict fits too and its request stays',
    async ({ me, open }) => {
      const gate = await open({ ask: bash(`${'a && b > c; '.repeat(10)}echo ${'<&> '.repeat(718)}`) });
      const request = (await me.card(gate)).text.split('⏳')[0].trim();
      await chats.admin.decideGate(gate.id, { verdict: 'reject', note: '<&> '.repeat(2000) });
      expect((await me.settled(gate, 'Rejected by admin via the API')).text).toContain(request);
    },
  );

  onEach(
    'markup is shown literally, what is invisible is spelt out, and a link preview changes nothing',
    async ({ me, open, statusOf }) => {
      const markup = '`x` </pre> @everyone <!channel> [safe](https://evil.example) *b* /stop';
      const hidden = `a\u200bb\u202ec\u{e0100}d\x1b[2Je\rf${' '.repeat(500)}g`;
      const gate = await open({ intent: `${markup} \`\`\``, ask: bash(`echo '${markup} \`\`\` ${hidden}'`) });
      const { text, live } = await me.card(gate);
      // Discord has no escape inside code, so there a zero-width space follows each backtick.
      expect(text.replaceAll('`\u200b', '`').split(`${markup} \`\`\``)).toHaveLength(3);
      expect(text).toContain('a⟨U+200B⟩b⟨U+202E⟩c⟨U+E0100⟩d⟨ESC⟩[2Je⟨CR⟩f⟨500 spaces⟩g');
      expect(live).toEqual([`${PUBLIC_URL}/tasks/${gate.task.id}/gates/${gate.id}`]);
      await (await fetch(live[0].replace(PUBLIC_URL, chats.stack.url))).arrayBuffer();
      expect(await statusOf(gate)).toBe('pending');
    },
  );
}

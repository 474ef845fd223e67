import { FRESH_VIEW, gateCard, plainOf } from '@holdpoint/cards';
import { SEED } from '@holdpoint/testing';
import { aGate } from '@holdpoint/testing/chat';
import fc from 'fast-check';
import { fits } from './html';
import { messageOf } from './message';

const SITE = 'https://holdpoint.test';
const DANGER = { level: 'danger', reasons: ['It deletes files.'], findings: [] };
const SIGNS = { amp: '&', lt: '<', gt: '>', quot: '"' };

function noticeOf(command, fields = {}) {
  const gate = aGate({ ask: { kind: 'tool', name: 'Bash', args: { command } }, ...fields });
  return { card: gateCard({ gate, url: null }, FRESH_VIEW, { fits }), path: '/tasks/t/gates/g' };
}

const tagsIn = (html) => new Set(html.match(/<[^>]*>/g));
const shownIn = (html) =>
  html
    .replaceAll('<br>', '\n')
    .replace(/<[^>]*>/g, '')
    .replace(/&(\w+);/g, (_, name) => SIGNS[name]);

test('whatever an agent writes is shown as it is, and adds no tag, link or line of ours', () => {
  const pieces = [
    '<a href="x">',
    '</pre>',
    '<!--',
    '&amp;',
    '"',
    '\r\n',
    '\u2028',
    '\u202e',
    'https://evil.test/a',
    'me@evil.test',
    '\nOpen in Holdpoint: ',
    'x',
    ' ',
  ];
  const texts = fc.array(fc.constantFrom(...pieces), { minLength: 1 }).map((parts) => parts.join(''));
  const ours = tagsIn(messageOf([noticeOf('a.bc', { intent: 'a\nb' })], SITE).html);
  const property = fc.property(texts, texts, texts, (command, intent, title) => {
    const notice = noticeOf(command, { intent, task: { id: 't', key: 'k', title } });
    const { subject, text, html } = messageOf([notice], SITE);
    expect([...tagsIn(html)].filter((tag) => !ours.has(tag))).toEqual([]);
    for (const block of notice.card.blocks) expect(shownIn(html)).toContain(plainOf(block));
    expect(html).not.toContain('evil.test');
    expect(text.match(/^Open in Holdpoint/gm)).toHaveLength(1);
    expect(subject).not.toMatch(/[\r\n\u2028\u202e]/);
  });
  fc.assert(property, { seed: SEED, numRuns: 100 });
});

test('a flood leads with its danger, counts all of it, and is not so long that a mailbox cuts it', () => {
  const long = noticeOf('<a.bc>'.repeat(600), { intent: '"'.repeat(1000) });
  const notices = [...Array(499).fill(long), noticeOf('rm -rf data', { risk: DANGER })];
  const { subject, text, html } = messageOf(notices, SITE);
  expect(subject).toBe('500 notices · 🔴 DANGER · coder asks to run a command: rm -rf data');
  expect(text).toContain('And 495 more, of which the first 20:');
  expect(text).toContain('This is not all of it.');
  expect(Buffer.byteLength(html)).toBeLessThan(100_000);
});

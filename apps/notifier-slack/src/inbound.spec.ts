import { SEED } from '@holdpoint/testing';
import fc from 'fast-check';
import { asTyped, inboundOf } from './inbound';

it.each([
  ['<@U0BOT> yes', 'yes'],
  ['ask <@U1> in <#C1|ops>, <!here>', 'ask @U1 in #ops, @here'],
  ['use <http://example.com|example.com> or <mailto:a@b.test|a@b.test>', 'use example.com or a@b.test'],
  ['<https://x.test/?a&amp;b|yes>', 'yes (https://x.test/?a&b)'],
  ['&amp;lt;b&amp;gt; &lt;@U0BOT&gt;', '&lt;b&gt; <@U0BOT>'],
])('reads %s as %s', (sent, typed) => {
  expect(asTyped(sent, 'U0BOT')).toBe(typed);
});

it('gives back any text that Slack escaped', () => {
  const pieces = fc.oneof(fc.constantFrom('&', '<', '>', '|', '&amp;', '&lt;', '<@U0BOT>'), fc.string());
  const property = fc.property(fc.array(pieces), (parts) => {
    const typed = parts.join('').trim();
    const sent = typed.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
    expect(asTyped(sent, 'U0BOT')).toBe(typed);
  });
  fc.assert(property, { seed: SEED });
});

it('says when a message was typed if Slack had to send it again', () => {
  const event = { type: 'message', channel: 'D1', user: 'U1', text: 'yes', ts: '1800000000.250000' };
  const read = (retries) =>
    inboundOf({ type: 'events_api', body: { team_id: 'T1', event }, retry_num: retries }, 'U0BOT').said.at;
  expect([read(0), read(2)]).toEqual([undefined, new Date(1_800_000_000_250)]);
});

it('ignores an envelope of any other shape', () => {
  const types = fc.constantFrom('interactive', 'slash_commands', 'events_api', 'other');
  const property = fc.property(types, fc.anything(), (type, body) => {
    expect(inboundOf({ type, body }, 'U0BOT')).toBeUndefined();
  });
  fc.assert(property, { seed: SEED });
});

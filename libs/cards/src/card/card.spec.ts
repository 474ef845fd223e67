import { SEED } from '@holdpoint/testing';
import { aDecision, aGate } from '@holdpoint/testing/chat';
import fc from 'fast-check';
import { ChannelsSetting, teamOf } from '../channels';
import { actionOf, dataOf, formOf } from './actions';
import { FRESH_VIEW } from './buttons';
import { paginate } from './fit';
import { collapsedCard, gateCard, sightOf } from './gate-card';
import { plainOf, startOf, visible } from './text';
import { detailOf } from './whole';

const textOf = ({ blocks }) => blocks.map(plainOf).join('\n');
const layoutOf = (units) => ({ buttonRows: 5, fits: (card) => textOf(card).length <= units });
const ROOMY = layoutOf(10_000);
const tool = (args, fields = {}) => ({
  gate: aGate({ ask: { kind: 'tool', name: 'Tool', args }, ...fields }),
  url: null,
});
const check = (property) => fc.assert(property, { seed: SEED });
const anyText = fc.string({ unit: 'binary', minLength: 1, size: 'large' });

test('an edit shows 2,500 characters of its diff and a new file 1,500, and less where there is less room', () => {
  const shown = (args, layout) =>
    gateCard(tool(args), FRESH_VIEW, layout).blocks.find(({ type }) => type === 'code').text.length - 1;
  const edit = { path: 'a', old_string: '', new_string: 'x'.repeat(9000) };
  expect([shown(edit, ROOMY), shown({ path: 'a', content: 'x'.repeat(9000) }, ROOMY)]).toEqual([2500, 1500]);
  expect(shown(edit, layoutOf(2000))).toBeLessThan(2000);
});

test('a card names every voter that it has room for and counts the others, and always fits', () => {
  const votes = Array.from({ length: 100 }, (_, index) =>
    aDecision({ by: { type: 'person', id: `p${index}`, name: `voter-${index}` } }),
  );
  const approval = {
    ...aGate({ ask: { kind: 'tool' } }).approval,
    quorum: 100,
    votes,
    raised: 'r'.repeat(120),
  };
  const approved = { approval, status: 'approved', decision: votes.at(-1) };
  const roomy = textOf(gateCard(tool({ command: 'make' }, approved), FRESH_VIEW, ROOMY));
  expect(roomy.match(/voter-\d+/g)).toHaveLength(100);
  for (const fields of [approved, { approval, stuck: 's'.repeat(5000) }]) {
    const text = textOf(gateCard(tool({ command: 'x'.repeat(9000) }, fields), FRESH_VIEW, layoutOf(2000)));
    expect(text.length).toBeLessThanOrEqual(2000);
    expect(text).toMatch(/voter-0, .*\d+ more/);
  }
});

test('no argument is hidden: whatever a card leaves out of a call makes it partial', () => {
  const keys = fc.constantFrom(
    'command',
    'cmd',
    'path',
    'file_path',
    'content',
    'old_string',
    'new_string',
    'other',
  );
  check(
    fc.property(fc.dictionary(keys, fc.nat(3000)), (lengths) => {
      const args = Object.fromEntries(
        Object.entries(lengths).map(([key, length]) => [key, `${'x'.repeat(length)}end of ${key}.`]),
      );
      const shown = tool(args);
      const { isPartial } = sightOf(shown, FRESH_VIEW, layoutOf(4000));
      const seen = isPartial
        ? detailOf(shown.gate, 'whole', layoutOf(100_000))
        : [gateCard(shown, FRESH_VIEW, layoutOf(4000))];
      const text = seen.map((page) => ('blocks' in page ? textOf(page) : page.bytes.toString())).join('');
      for (const key of Object.keys(args)) expect(text).toContain(`end of ${key}.`);
    }),
  );
});

test('the hash of what was shown differs between a cut view and the whole, and between calls', () => {
  const [one, other] = ['a', 'b'].map((end) => tool({ command: 'x'.repeat(5000) + end }));
  const whole = { ...FRESH_VIEW, isWholeShown: true };
  const hashes = [sightOf(one, FRESH_VIEW, ROOMY), sightOf(one, whole, ROOMY), sightOf(other, whole, ROOMY)];
  expect(new Set(hashes.map(({ shownHash }) => shownHash)).size).toBe(3);
});

test.each([
  ['paused', /SAFETY HOLD[^\n]*\nTask[^\n]*\nWhy/],
  ['stopped', /cannot resume; restart the task/],
  ['unknown', /cannot confirm the pause/],
  ['not_enforced', /NOT stopped/],
])('a safety hold says what "%s" did to the run', (enforcement, words) => {
  expect(
    textOf(gateCard(tool({}, { safetyHold: { reason: 'Odd', enforcement } }), FRESH_VIEW, ROOMY)),
  ).toMatch(words);
});

test('a collapsed card is the line that says what happened', () => {
  const card = collapsedCard(tool({ command: 'ls' }, { status: 'approved', decision: aDecision({}) }));
  expect([textOf(card), card.buttons]).toEqual([
    '✅ Approved by admin via the CLI · coder asks to run a command · Gate k3f9aaaa',
    [],
  ]);
});

test('a cut never splits a character or an escape', () => {
  check(
    fc.property(anyText, fc.integer({ min: 30, max: 200 }), (text, units) => {
      const start = startOf(visible(`.${text}`), units);
      expect(start).not.toMatch(/\p{Cs}|⟨[^⟩]*$/u);
      expect(start.length).toBeLessThanOrEqual(units);
    }),
  );
});

test('pages lose nothing and each fits', () => {
  check(
    fc.property(fc.array(anyText, { minLength: 1, maxLength: 6 }), (texts) => {
      const blocks = texts.map((text) => ({ type: 'code', text: visible(text) }));
      const fits = (page) => page.map(plainOf).join('').length <= 120;
      const { pages, isWhole } = paginate(blocks, fits, 1000);
      const joined = (all) => all.map(plainOf).join('').replaceAll('…', '');
      expect([isWhole, pages.every(fits), joined(pages.flat())]).toEqual([true, true, joined(blocks)]);
    }),
  );
});

test("a button's data comes back as it was made, and anything else is no action", () => {
  const id = 'k3f9aaaabbbbccccddddeeee';
  expect(actionOf(dataOf('pick', id, 49, 99))).toEqual({ verb: 'pick', id, args: ['49', '99'] });
  expect(dataOf('reply', id, id).length).toBeLessThanOrEqual(64);
  expect([formOf(dataOf('approve', id)), formOf(dataOf('reply', id, id))?.title]).toEqual([
    undefined,
    'Reply to the agent',
  ]);
  check(fc.property(fc.string({ unit: 'binary' }), (text) => actionOf(`approve:${text}/..`) === undefined));
});

describe('team channels', () => {
  const channels = ChannelsSetting.parse(' acme=-1001, acme/Site Ops=C42,');
  const chatOf = (workspace, fields) => teamOf(channels, workspace, tool({}, fields).gate).chat;

  test("a label picks a team's channel where it has one, but delegated work goes to its team or nowhere", () => {
    expect(
      [{}, { labels: { team: 'Site Ops' } }, { labels: { team: 'legal' } }].map((fields) =>
        chatOf('acme', fields),
      ),
    ).toEqual(['-1001', 'C42', '-1001']);
    expect(
      ['Site Ops', 'legal'].map((team) => chatOf('acme', { delegation: { fromAgent: 'a', team } })),
    ).toEqual(['C42', undefined]);
    expect(chatOf('other', {})).toBeUndefined();
  });

  test('a list that is malformed or repeats a name is refused, and no text makes the reader throw', () => {
    for (const text of ['-1001', 'acme=', 'acme=a b', 'acme=1,acme=2'])
      expect(ChannelsSetting.safeParse(text).success).toBe(false);
    check(fc.property(fc.string({ unit: 'binary' }), (text) => void ChannelsSetting.safeParse(text)));
  });
});

import { aDecision, aGate } from '@holdpoint/testing/chat';
import { FRESH_VIEW } from './buttons';
import { gateCard, sightOf } from './gate-card';
import { plainOf } from './text';
import { detailOf } from './whole';

const textOf = ({ blocks }) => blocks.map(plainOf).join('\n');
const LAYOUT = { buttonRows: 5, fits: (card) => textOf(card).length <= 2000 };
const cardOf = (gate) => gateCard({ gate, url: null }, { ...FRESH_VIEW, isWholeShown: true }, LAYOUT);
const labelsOf = (card) => card.buttons.flat().map(({ label }) => label);

const effect = (kind, target = '', detail = '', place = '') => ({
  kind,
  place,
  target,
  detail,
  grantable: 'project',
});
const EFFECTS = [effect('check', '', '', 'project'), effect('push', 'origin', 'feature')];
const offering = (effects, fields = {}) => {
  const gate = aGate({
    ask: { kind: 'tool', name: 'Bash', args: { command: 'make' } },
    project: '/srv/app',
    ...fields,
  });
  const grantOffer = { type: 'tool', tool: 'Bash', server: null, command: 'make', effects, lasting: true };
  return { ...gate, grantOffer, ruling: { ...gate.ruling, uncovered: effects } };
};

test('a card says what is not covered, offers both grants, and its ending names the project', () => {
  const card = cardOf(offering(EFFECTS));
  expect(textOf(card)).toMatch(/Not covered: runs this project's tests.*; pushes feature to origin/);
  expect(textOf(card)).toMatch(/“Always in this project” covers the same .* in \/srv\/app/);
  expect(labelsOf(card)).toContain('Always in this project');
  const decision = aDecision({ grant: true, lasting: true });
  expect(textOf(cardOf(offering(EFFECTS, { status: 'approved', decision })))).toContain(
    'always allowed in /srv/app',
  );
});

test('a grant is offered with all of its words or not at all, and the card always fits', () => {
  const offers = [1, 4, 8, 16, 32].map((length) => {
    const hosts = Array.from({ length }, (_, index) => `${'h'.repeat(50)}${index}.example`);
    const gate = offering(hosts.map((host) => effect('fetch', host)));
    const card = cardOf(gate);
    const isOffered = labelsOf(card).includes('Allow for this task');
    const covers = /covers any call.*/.exec(textOf(card))?.[0] ?? '';
    expect(hosts.filter((host) => covers.includes(host))).toEqual(isOffered ? hosts : []);
    expect(labelsOf(card).includes('Always in this project')).toBe(isOffered);
    expect(sightOf({ gate, url: null }, FRESH_VIEW, LAYOUT).isGrantCut).toBe(!isOffered);
    expect(LAYOUT.fits(card)).toBe(true);
    return isOffered;
  });
  expect([offers[0], offers.at(-1)]).toEqual([true, false]);
});

test.each([1, 16])(
  '%i attachments that do not fit make the view partial, and Show all has them',
  (length) => {
    const attachments = Array.from({ length }, (_, index) => ({
      path: `${index}.sh`,
      content: `${'x'.repeat(2000)}end ${index}.`,
    }));
    const gate = aGate({ ask: { kind: 'tool', name: 'Bash', args: { command: 'sh 0.sh' }, attachments } });
    expect(sightOf({ gate, url: null }, FRESH_VIEW, LAYOUT).isPartial).toBe(true);
    expect(LAYOUT.fits(cardOf(gate))).toBe(true);
    const whole = detailOf(gate, 'whole', { fits: () => true }).map(
      (page) => page.bytes?.toString() ?? textOf(page),
    );
    expect(whole.join('')).toContain(`end ${length - 1}.`);
  },
);

import { textOf } from '../text/line';
import { ReceiptFeed } from './receipts';

const WAITING = {
  gateId: 'aaaaaaaa11',
  agent: 'worker',
  status: 'pending',
  awaiting: 'person',
  decidedBy: null,
};
const OLD = { ...WAITING, gateId: 'bbbbbbbb22', status: 'expired' };

test("a task's feed tells of a receipt when it comes and when it changes, and at no other time", async () => {
  let items;
  const printed = [];
  const screen = { print: (lines) => printed.push(...lines.slice(1).map((each) => textOf(each).trim())) };
  const feed = new ReceiptFeed({ listDelegations: async () => ({ items }) }, 'task', screen);
  const told = async (change) => {
    items = [{ ...WAITING, ...change }, OLD];
    await feed.look();
    return printed.splice(0);
  };

  expect(await told({})).toEqual(['Gate aaaaaaaa of agent worker: waiting for a person']);
  expect(await told({ notice: 'delivered' })).toEqual([]);
  expect((await told({ notice: 'failed', team: 'le\ngal' }))[1]).toMatch(
    /^System: Team "le.+gal" could not be told/,
  );
  expect(
    await told({ status: 'claimed', outcome: 'failed', decidedBy: { type: 'agent', name: 'lead' } }),
  ).toEqual(['Gate aaaaaaaa of agent worker: approved by the coordinator lead, and failed']);
  expect(await told({ status: 'rejected', decidedBy: { type: 'person', name: null } })).toEqual([
    'Gate aaaaaaaa of agent worker: rejected by a person',
  ]);
});

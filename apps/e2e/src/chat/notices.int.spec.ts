import { ChatFailure, notifierService } from '@holdpoint/cards';
import { startService } from '@holdpoint/service';
import { eventually, startStack, testBroker } from '@holdpoint/testing';
import { z } from 'zod';
import { Admin, APPROVE, bash, request, unique } from '../api.fixture';
import { sql } from '../servers.fixture';

const sent = [];
let isDown = false;
const platform = {
  pace: { everyMs: 1, burst: 100 },
  paceOf: () => platform.pace,
  fits: (card) => JSON.stringify(card).length < 4000,
  async send({ chat }, card, { key }) {
    if (isDown) throw new ChatFailure('outage', 'The pager is down.');
    sent.push({ chat, buttons: card.buttons, text: JSON.stringify(card.blocks) });
    return key;
  },
};

let broker, stack, notifier, admin, agent;
beforeAll(async () => {
  broker = await testBroker();
  stack = await startStack({ env: { NATS_URL: broker.url } });
  admin = new Admin(stack);
  agent = await admin.newAgent();
  // gate-service answers only the catalogue's platforms, so this one borrows a name.
  notifier = await startService(
    notifierService({ platform: 'slack', settings: z.object({}), connect: () => platform }),
    {
      env: {
        NATS_URL: broker.url,
        DATABASE_URL: stack.databaseUrl,
        HOLDPOINT_SLACK_CHANNELS: 'default=pager',
        HOLDPOINT_LOG_LEVEL: 'silent',
      },
    },
  );
});
afterAll(async () => {
  await notifier?.stop();
  await stack?.stop();
  await broker?.dispose();
});

const saying = (words) => sent.filter(({ text }) => text.includes(words));
const deliveryOf = (gate, status) =>
  eventually(async () =>
    expect((await admin.getGate(gate.id)).deliveries).toMatchObject([{ chat: 'pager', status }]),
  );

async function open(more = '') {
  const word = unique('word');
  return { word, ...(await agent.openGate(request({ ask: bash(`echo ${word} ${more}`) }))) };
}

/** A chat is served in order, so once a later gate has been delivered, nothing more is coming about the earlier ones. */
const drained = async () => deliveryOf(await open(), 'delivered');

describe('a platform that only sends', () => {
  it('gets one notice of a gate, with no buttons, and nothing when it settles', async () => {
    const gate = await open();
    await deliveryOf(gate, 'delivered');
    await admin.decideGate(gate.id, APPROVE);
    await drained();
    expect(saying(gate.word)).toMatchObject([{ chat: 'pager', buttons: [] }]);
  });

  it('says where to read a request that does not fit, and names no button', async () => {
    const gate = await open('harmless '.repeat(900));
    await deliveryOf(gate, 'delivered');
    const [{ text, buttons }] = saying(gate.word);
    expect(text).toContain('decide on the web or in the CLI');
    expect(text).not.toContain('Show all');
    expect(buttons).toEqual([]);
  });

  it('after an outage gets the gates that still wait, and not those that have settled', async () => {
    isDown = true;
    const settled = await open();
    await deliveryOf(settled, 'retrying');
    const waiting = await open();
    await admin.decideGate(settled.id, APPROVE);
    // Its try may have begun before the decision.
    await eventually(async () => expect(await dueOf(settled)).toEqual([]));
    isDown = false;
    await deliveryOf(waiting, 'delivered');
    expect([saying(settled.word).length, saying(waiting.word).length]).toEqual([0, 1]);
  });

  it("gets an agent's question with no Reply button", async () => {
    const { task } = await open();
    await agent.sendMessage(task.id, { text: 'Which region?' });
    await eventually(() => expect(saying('Which region?')).toMatchObject([{ buttons: [] }]));
  });
});

const dueOf = ({ id }) =>
  sql(stack, `SELECT FROM notifier_slack.posts WHERE subject = '${id}' AND due_at IS NOT NULL`);

// A runner that speaks only NATS. docs/connect/nats.md says how to run it.
import { randomUUID } from 'node:crypto';
import { setTimeout as pause } from 'node:timers/promises';
import { ErrorCode, headers } from 'nats';
import { nats, user } from './connect.mjs';

const OUTAGES = [ErrorCode.Timeout, ErrorCode.NoResponders, ErrorCode.Disconnect];
const signed = headers();
signed.set('Authorization', `Bearer ${process.env.HOLDPOINT_TOKEN}`);

/** Every operation is safe to repeat, so an outage is waited out. */
async function send(operation, body) {
  const options = { headers: signed, timeout: (10 + (body.wait ?? 0)) * 1000 };
  for (; ; await pause(1000)) {
    const reply = await nats
      .request(`${user.requestPrefix}.${operation}`, JSON.stringify(body), options)
      .catch((error) => {
        if (!OUTAGES.includes(error.code)) throw error;
      });
    const status = Number(reply?.headers.get('Holdpoint-Status') ?? 503);
    if (status === 200 || status === 201) return reply.json();
    if (status !== 429 && status !== 503) throw new Error(reply.json().detail);
  }
}

const ask = { kind: 'tool', name: 'refund', args: { order: 7 } };
const claimKey = randomUUID();
const request = { task: { key: randomUUID() }, callId: 'refund', ask, leaseSeconds: 30 };
// With the key, a call that policy allows comes back claimed.
let gate = await send('open', { ...request, claimKey });
const gateId = gate.id;
if (gate.status === 'pending') console.log(`Waiting. Decide with: holdpoint approve ${gateId}`);
// A claim can wait too, but NATS would not tell Holdpoint if we died meanwhile.
while (gate.status === 'pending') gate = await send('wait', { gateId, wait: 10 });
if (gate.status === 'approved') gate = await send('claim', { gateId, claimKey, ask });

if (gate.status === 'claimed') {
  console.log(`Refunded order ${ask.args.order}.`);
  await send('outcome', { gateId, result: 'succeeded' });
} else {
  console.log(`Not run: ${gate.status}. ${gate.decision?.note ?? ''}`);
  process.exitCode = 77;
}
await nats.close();

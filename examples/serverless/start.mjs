// Asks for a refund, parks and exits. docs/connect/webhooks.md says how to run it.
import { randomInt } from 'node:crypto';
import { finish, holdpoint, save } from './jobs.mjs';

const id = `job-${randomInt(1e9)}`;
const ask = { kind: 'tool', name: 'refund', args: { order: process.argv[2] ?? '7' } };

// Saved first, because the webhook may come before the answer to this request does.
await save(id, ask);
const gate = await holdpoint.openGate({ task: { key: id }, callId: id, ask, timeout: { mode: 'hold' } });

// What policy settles at once never waits, so no webhook will come for it.
if (gate.status === 'pending') console.log(`Parked. Decide with: holdpoint approve ${gate.id}`);
else console.log(await finish(id, ask));

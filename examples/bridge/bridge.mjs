// Joins a chat to Holdpoint: it posts each gate that waits, and passes on "approve ID" and "reject ID [note]".
// HOLDPOINT_TOKEN is a bridge's token, and the argument is a JSON file from the chat's user ids to people's names.
import { readFileSync } from 'node:fs';
import { ApiError, Holdpoint } from '@holdpoint/client';
import { listen, LONGEST_TEXT, post } from './mattermost.mjs';

const holdpoint = new Holdpoint();
const people = new Map(Object.entries(JSON.parse(readFileSync(process.argv[2], 'utf8').trim())));
/** The pending gates that the chat has been told of, by the short id that people type. */
const posted = new Map();

/** As JSON in a code block, with what is invisible spelt out, an agent's text can neither hide nor pass for ours. */
const shown = (value) =>
  JSON.stringify(value, null, 2).replace(
    /[^\P{C}\n]|[\p{Zl}\p{Zp}`]/gu,
    (c) => `\\u{${c.codePointAt(0).toString(16)}}`,
  );

async function announce({ id, agent, intent, ask, risk, safetyHold, task }) {
  const short = id.slice(0, 8);
  if (posted.has(short)) return;
  const request = shown({ danger: risk.reasons, safetyHold: safetyHold ?? undefined, intent, ask });
  const whole = `**${agent}** asks:\n\`\`\`\n${request}\n\`\`\`\nSay \`approve ${short}\` or \`reject ${short} NOTE\`.`;
  // Nobody approves here what they could not read here.
  const isWhole = whole.length <= LONGEST_TEXT && ask.kind !== 'visual';
  posted.set(short, { id, isWhole });
  await post(
    isWhole
      ? whole
      : `**${agent}** asks for what does not fit here: ${holdpoint.url}/tasks/${task.id}/gates/${id}`,
  );
}

async function answer({ userId, userName, text }) {
  const [, verb, short, note] = /^(approve|reject) +(\w{8})(?:\s+(.*))?$/is.exec(text.trim()) ?? [];
  if (!verb) return 'Say `approve ID` or `reject ID NOTE`.';
  const gate = posted.get(short.toLowerCase());
  if (!gate?.isWhole) return `No gate ${short} is waiting here.`;
  // By the chat's own id of the account, which nobody can choose as they can a name.
  if (!people.has(userId)) return 'This account is not linked to anyone in Holdpoint.';
  try {
    const onBehalfOf = { id: people.get(userId), name: userName };
    const { status } = await holdpoint.decideGate(gate.id, { verdict: verb.toLowerCase(), note, onBehalfOf });
    return status === 'pending'
      ? 'Your vote is counted, and the gate waits for more.'
      : `Gate ${short} is ${status}.`;
  } catch (error) {
    return error instanceof ApiError ? error.message : 'Holdpoint did not answer. Say it again.';
  }
}

await listen(answer);

async function announcePending() {
  for await (const gate of holdpoint.listGates({ status: 'pending' }))
    if (gate.awaiting === 'person') await announce(gate);
}

// Any failure ends the process. Started again, it posts whatever still waits.
for await (const { type, subject, data } of holdpoint.events({ onConnect: announcePending })) {
  if (!type.startsWith('holdpoint.gate.')) continue;
  const short = subject.slice(0, 8);
  if (data.awaiting === 'person') await announce(await holdpoint.getGate(subject));
  else if (data.status !== 'pending' && posted.delete(short)) await post(`Gate ${short} is ${data.status}.`);
}

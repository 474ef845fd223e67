import { createHmac, randomBytes } from 'node:crypto';
import { canonicalJson, type ChatAccount } from '@holdpoint/contracts';

// Crockford's base 32: nothing that is easy to misread, and no shift key.
const ALPHABET = '0123456789abcdefghjkmnpqrstvwxyz';
const LENGTH = 24;

const encode = (bytes: Buffer) =>
  Array.from(bytes.subarray(0, LENGTH), (byte) => ALPHABET[byte % 32]).join('');
const derive = (salt: string, ...parts: string[]) =>
  encode(createHmac('sha256', salt).update(canonicalJson(parts)).digest());

export const randomId = () => encode(randomBytes(LENGTH));

// Derived from the runner's raw keys, so a repeated request lands on the same stream with no look-up, and two keys
// that look alike once masked stay apart.
export const taskIdOf = (salt: string, agent: string, key: string) => derive(salt, 'task', agent, key);
export const gateIdOf = (salt: string, taskId: string, callId: string) =>
  derive(salt, 'gate', taskId, callId);

export const gateStream = (id: string) => `gate-${id}`;
export const taskStream = (id: string) => `task-${id}`;
export const cardsStream = (gateId: string) => `cards-${gateId}`;
export const agentStream = (name: string) => `agent-${name}`;
export const ACCESS_STREAM = 'access';
export const gateIdOfStream = (stream: string) =>
  stream.startsWith('gate-') ? stream.slice('gate-'.length) : undefined;

/** The name of a chat account's entry in the directory. */
export const accountKey = ({ platform, id }: ChatAccount) => `${platform}:${id}`;

/** Postgres text cannot hold NUL or a lone surrogate, so users' text is stored and sought with JSON's escapes. */
export const escaped = (text: string) => JSON.stringify(text).slice(1, -1);

// A log as one version left it, in logs/VERSION. After that version's release it is never written again.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { EVENTS } from '@holdpoint/contracts';

export const LOGS = join(__dirname, 'logs');

export const FILES = {
  /** The events' exact text, as `holdpoint audit export` wrote it. Its checkpoint lies beside it. */
  export: 'export.ndjson',
  key: 'verifier.key',
  /** The other columns of the log's rows, and the workspace's. */
  rows: 'rows.json',
  /** What the API answered, by path. */
  answers: 'answers.json',
};

/** It is no secret: the stored digests were made with it. */
export const DIGEST_KEYS = { HOLDPOINT_DIGEST_KEYS: 'the-digest-key-of-the-stored-logs-and-nothing-else' };

/** Left pending by the agent `ci`, for a later version to approve and claim. */
export const HELD = {
  task: { key: 'held over an upgrade' },
  callId: 'held',
  ask: { kind: 'tool' as const, name: 'Pay out', args: { to: 'Zoë', cents: 2n ** 70n, rate: 0.1 } },
  timeout: { mode: 'hold' as const },
};

export const versions = () => readdirSync(LOGS);
export const pathOf = (version: string, file: keyof typeof FILES) => join(LOGS, version, FILES[file]);
export const read = (version: string, file: keyof typeof FILES) =>
  readFileSync(pathOf(version, file), 'utf8');
export const linesOf = (text: string) => text.trimEnd().split('\n');

export function typesMissingFrom(lines: string[]): string[] {
  const stored = new Set(lines.map((line) => JSON.parse(line).type));
  return Object.keys(EVENTS).filter((type) => !stored.has(type));
}

// What the two functions share. A folder stands in for your database.
import { appendFile, mkdir, readFile, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { GateError, Holdpoint } from '@holdpoint/client';

const folder = process.env.JOBS_FOLDER ?? join(tmpdir(), 'holdpoint-serverless');
const fileOf = (id) => join(folder, `${encodeURIComponent(id)}.json`);

export const holdpoint = new Holdpoint();

// Holdpoint keeps only the masked ask, so the real one is ours to keep.
export async function save(id, ask) {
  await mkdir(folder, { recursive: true, mode: 0o700 });
  await writeFile(fileOf(id), JSON.stringify(ask));
}

/** Undefined for a task that is not one of our jobs. */
export async function load(id) {
  try {
    return JSON.parse(await readFile(fileOf(id), 'utf8'));
  } catch (error) {
    if (error.code !== 'ENOENT') throw error;
  }
}

async function refund({ args }) {
  await appendFile(join(folder, 'refunds.log'), `${args.order}\n`);
  return `Refunded order ${args.order}.`;
}

/** Safe to call twice, even at once: the same call id finds the same gate, which only one caller can claim. */
export async function finish(id, ask) {
  try {
    return await holdpoint.guard(ask, refund, { callId: id });
  } catch (error) {
    if (error instanceof GateError) return error.message;
    throw error;
  }
}

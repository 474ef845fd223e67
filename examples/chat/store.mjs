import { randomUUID } from 'node:crypto';
import { existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

export const inFolder = (...names) => join(process.env.CHAT_FOLDER, ...names);

/** `continued` is the last continuation whose answer is in `messages`. */
export function load(chatId) {
  const file = inFolder(`${chatId}.json`);
  return existsSync(file) ? JSON.parse(readFileSync(file, 'utf8')) : { messages: [], continued: null };
}

export function save(chatId, chat) {
  const draft = inFolder(randomUUID());
  writeFileSync(draft, JSON.stringify(chat));
  renameSync(draft, inFolder(`${chatId}.json`));
}

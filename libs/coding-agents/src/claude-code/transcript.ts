// What Claude Code writes in a session's transcript, and tells its hooks nowhere else. The format is not published,
// so whatever is not found counts as the stricter case: no restart, and no added folder.
import { closeSync, openSync, readSync, statSync } from 'node:fs';
import type { SessionMemory } from '../hook/inbox';
import type { PromptSubmit } from './events';

const CHUNK_BYTES = 2 ** 22;
/** Less than this is read again at each call, which is cheaper than a write to remember it. */
const REREAD_BYTES = 2 ** 18;
const LINE_END = 0x0a;

interface Entry {
  type?: string;
  promptId?: string;
  promptSource?: string;
  origin?: { kind?: string };
  isSidechain?: boolean;
  attachment?: { type?: string; snapshot?: { additionalWorkingDirectories?: unknown } };
}

/** The entries that hold a text, and where the last whole line ends. Only those lines are parsed. */
function search(file: string, from: number, text: string): { entries: Entry[]; end: number } {
  const found = { entries: [] as Entry[], end: from };
  let descriptor: number | undefined;
  try {
    descriptor = openSync(file, 'r');
    const buffer = Buffer.allocUnsafe(CHUNK_BYTES);
    for (let bytes; (bytes = readSync(descriptor, buffer, 0, CHUNK_BYTES, found.end)) > 0;) {
      const lines = buffer.subarray(0, buffer.lastIndexOf(LINE_END, bytes - 1) + 1);
      if (lines.length === 0 && bytes < CHUNK_BYTES) break;
      for (let at = lines.indexOf(text); at >= 0; at = lines.indexOf(text, at)) {
        const start = lines.lastIndexOf(LINE_END, at) + 1;
        at = lines.indexOf(LINE_END, at);
        found.entries.push(parsed(lines.toString('utf8', start, at)));
      }
      // A line that is longer than a chunk is skipped. Its end, read alone, is no JSON.
      found.end += lines.length || bytes;
    }
  } catch {
    // It is not there yet, or the session keeps none.
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
  return found;
}

function parsed(line: string): Entry {
  try {
    return (JSON.parse(line) as Entry | null) ?? {};
  } catch {
    return {};
  }
}

/** A prompt is written down only after its hook has run, so it will be past the transcript's present end. */
export function clueTo({ transcript_path: file = '', prompt_id: id = '' }: PromptSubmit): string {
  return JSON.stringify([file, (file && statSync(file, { throwIfNoEntry: false })?.size) || 0, id]);
}

export function wasTyped(clue: string): boolean | undefined {
  const [file, from, id] = JSON.parse(clue) as [string, number, string];
  const entry = search(file, from, '"promptSource"').entries.find(
    ({ type, promptId, promptSource }) => type === 'user' && promptId === id && promptSource,
  );
  return entry && (entry.origin?.kind === 'human' || entry.promptSource === 'sdk');
}

/** From `--add-dir`, `/add-dir` and the settings, as Claude Code last told its model. */
export function addedFolders(file: string | undefined, sessionId: string, memory: SessionMemory): string[] {
  if (!file) return [];
  const [from, known] = JSON.parse(memory.get(sessionId, 'folders') ?? '[0, []]') as [number, string[]];
  const { entries, end } = search(file, from, '"additionalWorkingDirectories"');
  const latest = entries.findLast(
    ({ type, isSidechain, attachment }) =>
      type === 'attachment' && !isSidechain && attachment?.type === 'environment',
  )?.attachment?.snapshot?.additionalWorkingDirectories;
  const folders = Array.isArray(latest) ? latest.filter((each) => typeof each === 'string') : known;
  if (end - from > REREAD_BYTES) memory.set(sessionId, 'folders', JSON.stringify([end, folders]));
  return folders;
}

import { FILTERS, shortId, USAGE } from '@holdpoint/console';

interface Known {
  gateIds: string[];
  taskIds: string[];
}

function wordsAfter(command: string, { gateIds, taskIds }: Known): string[] {
  const usage = Object.entries(USAGE).find(([name]) => name === command)?.[1] ?? '';
  if (command === 'approvals') return [...FILTERS, ...FILTERS.map((filter) => `--filter=${filter}`)];
  return (usage.includes('ID') ? gateIds : usage.includes('TASK') ? taskIds : []).map(shortId);
}

/** The line as far as it is certain, and the words that could end it. */
export function complete(typed: string, known: Known): { text: string; candidates: string[] } {
  const [isCompletable, slash, command, start = ''] = /^(\/?)(?:([a-z-]+) +)?([\w=-]*)$/.exec(typed) ?? [];
  const words = command
    ? wordsAfter(command, known)
    : [...Object.keys(USAGE), ...(slash ? [] : ['help', 'clear'])];
  const candidates = isCompletable ? [...new Set(words)].filter((word) => word.startsWith(start)) : [];
  let [shared = start] = candidates;
  for (const word of candidates) while (!word.startsWith(shared)) shared = shared.slice(0, -1);
  if (candidates.length === 0) return { text: typed, candidates };
  const stem = typed.slice(0, typed.length - start.length);
  return { text: stem + shared + (candidates.length === 1 ? ' ' : ''), candidates };
}

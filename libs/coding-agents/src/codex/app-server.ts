// Codex skips a hook that is not trusted, and only Codex can say what it trusts: the hash is its own.
import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';

const PATIENCE_MS = 60_000;

export interface ListedHook {
  key: string;
  eventName: string;
  command?: string;
  sourcePath: string;
  enabled: boolean;
  currentHash: string;
  trustStatus: string;
}

interface Answer {
  id?: number;
  result?: unknown;
  error?: { message: string };
}

async function ask(method: string, params: object): Promise<unknown> {
  const server = spawn('codex', ['app-server'], { stdio: 'pipe', timeout: PATIENCE_MS });
  let trouble = '';
  server.on('error', ({ message }) => (trouble = message));
  server.stderr.on('data', (text) => (trouble = String(text).trim()));
  server.stdin.on('error', () => undefined);
  const send = (message: object) => server.stdin.write(`${JSON.stringify(message)}\n`);
  try {
    send({ id: 1, method: 'initialize', params: { clientInfo: { name: 'holdpoint', version: '1' } } });
    for await (const line of createInterface({ input: server.stdout })) {
      const { id, result, error } = JSON.parse(line) as Answer;
      if (error) throw new Error(`Codex refused ${method}: ${error.message}`);
      if (id === 2) return result;
      if (id === 1) [{ method: 'initialized' }, { id: 2, method, params }].forEach(send);
    }
    throw new Error(
      `Codex could not be asked whether it trusts the hooks (${trouble || 'no answer'}), and nothing is gated until it does. Trust them with /hooks in Codex.`,
    );
  } finally {
    server.stdin.end();
  }
}

/** The hooks that Codex finds for this folder, and what it says of the files that it could not use. */
export async function listHooks(): Promise<{ hooks: ListedHook[]; warnings: string[] }> {
  const answer = await ask('hooks/list', { cwds: [process.cwd()] });
  return (answer as { data: [{ hooks: ListedHook[]; warnings: string[] }] }).data[0];
}

/** By the hooks' keys, as its `/hooks` screen does. Null forgets the hook. */
export async function saveStates(states: Map<string, object | null>): Promise<void> {
  const edits = [...states].map(([key, value]) => ({
    keyPath: `hooks.state.${JSON.stringify(key)}`,
    value,
    mergeStrategy: 'replace',
  }));
  if (edits.length > 0) await ask('config/batchWrite', { edits });
}

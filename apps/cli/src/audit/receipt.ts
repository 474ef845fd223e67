// `holdpoint audit receipt`.
import { escapeJson, faint, good, idOf, line, resolveGate, shellWords } from '@holdpoint/console';
import type { Command } from 'commander';
import { connect, outputOf } from '../frame';
import { save } from './files';

export async function saveReceipt(typed: string, named: string | undefined, command: Command): Promise<void> {
  const file = named === '-' ? undefined : named;
  const client = await connect(command);
  const gate = await resolveGate(client, typed);
  await save(file, [`${escapeJson(JSON.stringify(await client.getReceipt(gate.id)))}\n`]);
  if (file === undefined) return;
  outputOf(command).result({ file, gateId: gate.id }, [
    line(good('Saved'), ' the receipt of gate ', idOf(gate), ` to ${file}`),
    faint(`Check it with: holdpoint audit verify ${shellWords([file])} --key KEY`),
  ]);
}
